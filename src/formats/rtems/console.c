// A stream has no checksum and nothing to resynchronise on, so one wrong character spoils all that
// follows. A dump's first line therefore sets the shape of the others, and a line that looks like
// data but has another shape ends the dump.
#include "formats/rtems/console.h"

#include "base/text.h"

#define PREFIX_DRIFT 3   // by how much a time stamp before each line may widen or narrow
#define DATA_LIKE_RUN 24 // base64 characters in a row that other output hardly has
#define SNIFFED_LENGTH 12

struct line {
	struct text text; // trimmed, not empty
	struct console_place place;
};

struct shape {
	size_t column, width; // of the data
	bool is_glued;        // nothing sets the data off from the prefix
	struct text suffix;
};

// ---- base64

static int digit_value(char character)
{
	if (character >= 'A' && character <= 'Z')
		return character - 'A';
	if (character >= 'a' && character <= 'z')
		return character - 'a' + 26;
	if (character >= '0' && character <= '9')
		return character - '0' + 52;
	return character == '+' ? 62 : character == '/' ? 63 : -1;
}

struct decoder {
	struct buffer *out;
	uint32_t bits;
	unsigned bit_count;
};

static void decode(struct decoder *decoder, struct text data)
{
	for (size_t i = 0; i < data.length && data.data[i] != '='; i++) {
		decoder->bits = decoder->bits << 6 | (uint32_t)digit_value(data.data[i]);
		decoder->bit_count += 6;
		if (decoder->bit_count >= 8) {
			decoder->bit_count -= 8;
			buffer_char(decoder->out, (char)(decoder->bits >> decoder->bit_count));
		}
	}
}

// Where the base64 that ends `text` starts.
static size_t trailing_data_column(struct text text)
{
	size_t column = text.length;

	while (column && text.length - column < 2 && text.data[column - 1] == '=')
		column--;
	while (column && digit_value(text.data[column - 1]) >= 0)
		column--;
	return column;
}

static bool is_data_like(struct text text)
{
	size_t run = 0;

	for (size_t i = 0; i < text.length && run < DATA_LIKE_RUN; i++)
		run = digit_value(text.data[i]) < 0 ? 0 : run + 1;
	return run == DATA_LIKE_RUN;
}

// ---- lines

// Serial lines end in any mix of CR, LF and NUL.
static bool next_line(struct console *console, struct line *ret)
{
	const char *log = console->log.data;

	while (console->next.offset < console->log.length) {
		size_t start = console->next.offset, end = start;

		while (end < console->log.length && log[end] && log[end] != '\n' &&
		       log[end] != '\r')
			end++;
		*ret = (struct line){ text_trim((struct text){ log + start, end - start }),
				      console->next };
		console->next.line += end < console->log.length && log[end] == '\n';
		console->next.offset = MIN(end + 1, console->log.length);
		if (ret->text.length)
			return true;
	}
	return false;
}

static const char *find(struct text text, const char *part)
{
	return memmem(text.data, text.length, part, strlen(part));
}

static struct text without_suffix(struct text text, struct text suffix)
{
	if (text_ends_with(text, suffix))
		text.length -= suffix.length;
	return text_trim(text);
}

// What a terminal program put around a begin marker, it puts around each line.
static struct shape shape_of_marker(struct text text, const char *marker)
{
	size_t column = (size_t)(marker - text.data);
	const char *last_star = memrchr(text.data, '*', text.length);

	return (struct shape){ .column = column,
			       .is_glued = column && digit_value(marker[-1]) >= 0,
			       .suffix = text_after(text, (size_t)(last_star - text.data) + 1) };
}

// Whether the line starts a wanted dump. If so, completes the shape.
static bool starts_dump(const struct console *console, struct text text, struct shape *shape)
{
	AUTO_BUFFER start = { 0 };

	text = without_suffix(text, shape->suffix);
	size_t column = trailing_data_column(text);

	if (shape->is_glued && column)
		column = MAX(column, shape->column);
	if (text.length < column + SNIFFED_LENGTH)
		return false;
	decode(&(struct decoder){ .out = &start },
	       (struct text){ text.data + column, SNIFFED_LENGTH });
	if (!console->is_wanted(buffer_as_bytes(&start)))
		return false;
	shape->column = column;
	shape->width = text.length - column;
	return true;
}

// Empty for a line that has only the prefix, or that is other output.
static struct text data_of(struct text text, const struct shape *shape)
{
	text = without_suffix(text, shape->suffix);
	size_t column = trailing_data_column(text), drift = shape->column ? PREFIX_DRIFT : 0;

	if (shape->is_glued)
		column = MAX(column, shape->column);
	if (text.length <= shape->column || column > shape->column + drift ||
	    column + drift < shape->column)
		return TEXT("");
	return text_after(text, column);
}

// ---- dumps

static void set_fault(struct console_dump *dump, struct console_place place, const char *fault)
{
	if (!dump->fault) {
		dump->fault = fault;
		dump->fault_place = place;
	}
}

static void read_unmarked(struct console *console, const struct shape *shape,
			  struct decoder *decoder, struct console_dump *dump)
{
	for (struct line line; next_line(console, &line);) {
		struct text data = data_of(line.text, shape);

		if (data.length == shape->width) {
			decode(decoder, data);
		} else if (data.length && data.length < shape->width && data.length % 4 == 0) {
			decode(decoder, data);
			return;
		} else if (line.text.length > shape->column) {
			if (is_data_like(line.text))
				set_fault(dump, line.place, "this line of the dump is garbled");
			console->next = line.place;
			return;
		}
	}
}

static void read_marked(struct console *console, const struct shape *shape, struct decoder *decoder,
			struct console_dump *dump)
{
	// Only the last line is short, which shows when the end marker follows.
	struct line line, last = { 0 };

	while (next_line(console, &line)) {
		struct text data = data_of(line.text, shape);

		if (find(line.text, CONSOLE_BEGIN_MARKER)) {
			console->next = line.place;
			break;
		}
		if (find(line.text, CONSOLE_END_MARKER)) {
			if (!dump->fault)
				decode(decoder, last.text);
			return;
		}
		if (!data.length && !is_data_like(text_after(line.text, shape->column)))
			continue;
		if (last.text.length)
			set_fault(dump, last.place, "this line of the dump is too short");
		else if (!data.length || data.length > shape->width)
			set_fault(dump, line.place, "this line of the dump is garbled");
		else if (data.length < shape->width)
			last = (struct line){ data, line.place };
		else if (!dump->fault)
			decode(decoder, data);
	}
	// A line that the end of the log cuts short is right as far as it goes, and only the last
	// is padded.
	bool ends_log = last.text.length && last.text.data + last.text.length ==
						    console->log.data + console->log.length;

	if (!dump->fault && last.text.length &&
	    (ends_log || (last.text.length % 4 == 0 && text_ends_with(last.text, TEXT("=")))))
		decode(decoder, last.text);
	set_fault(dump, console->next, "the dump has no end marker");
}

bool console_next_dump(struct console *console, struct buffer *out, struct console_dump *ret)
{
	struct shape shape = { .suffix = TEXT("") };

	*ret = (struct console_dump){ 0 };
	for (struct line line; next_line(console, &line);) {
		const char *marker = find(line.text, CONSOLE_BEGIN_MARKER);

		// A begin marker is left for the next call only after another was taken.
		if (marker ? ret->is_marked : find(line.text, CONSOLE_END_MARKER) != NULL) {
			*ret = (struct console_dump){
				line.place, true, "the start of this dump is missing or garbled",
				line.place
			};
			if (marker)
				console->next = line.place;
			return true;
		}
		if (marker) {
			shape = shape_of_marker(line.text, marker);
			*ret = (struct console_dump){ .start = line.place, .is_marked = true };
		} else if (starts_dump(console, line.text, &shape)) {
			console->next = ret->start = line.place;
			(ret->is_marked ? read_marked : read_unmarked)(
				console, &shape, &(struct decoder){ .out = out }, ret);
			return true;
		}
	}
	if (ret->is_marked)
		set_fault(ret, ret->start, "no dump follows this marker");
	return ret->is_marked;
}
