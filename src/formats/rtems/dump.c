#include "formats/rtems/dump.h"

#include "base/compression.h"
#include "formats/rtems/console.h"
#include "formats/rtems/item.h"

#define UNMARKED_SEARCH_SIZE ((size_t)1 << 20) // recognition must be quick on any file

static bool is_stream(struct bytes bytes)
{
	struct rtems_encoding encoding;

	return rtems_read_signature(bytes, &encoding);
}

// RFC 1950's header, for the window size that RTEMS uses.
static bool is_zlib(struct bytes bytes)
{
	return bytes.size >= 2 && bytes.data[0] == 0x78 && !(bytes.data[1] & 0x20) &&
	       load_u16(bytes.data, true) % 31 == 0;
}

static bool is_stream_or_zlib(struct bytes bytes)
{
	return is_stream(bytes) || is_zlib(bytes);
}

static struct console console_of(struct bytes input)
{
	return console_over(bytes_as_text(input), is_stream_or_zlib);
}

static bool contains(struct bytes bytes, struct text part)
{
	return bytes.size && memmem(bytes.data, bytes.size, part.data, part.length);
}

// As PowerShell saves a program's output.
static bool is_utf16_log(struct bytes input)
{
	return input.size >= 2 &&
	       (load_u16(input.data, true) == 0xfeff || load_u16(input.data, false) == 0xfeff) &&
	       contains(input, TEXT("R\0E\0C\0O\0R\0D\0S\0 \0B\0A\0S\0E"));
}

bool rtems_input_has_dump(struct bytes input)
{
	struct console console = console_of(bytes_slice(input, 0, UNMARKED_SEARCH_SIZE));
	struct console_dump found;
	AUTO_BUFFER decoded = { 0 };

	return is_stream_or_zlib(input) || console_next_dump(&console, &decoded, &found) ||
	       contains(input, TEXT(CONSOLE_BEGIN_MARKER)) || is_utf16_log(input);
}

void rtems_dump_damage(struct trace *trace, const struct rtems_dump *dump, size_t offset,
		       const char *message)
{
	if (dump->line)
		trace_damage(trace, dump->offset, "byte %zu of the dump at line %zu: %s", offset,
			     dump->line, message);
	else
		trace_damage(trace, offset, "%s", message);
}

// Replaces the dump's content. Damage is reported unless the caller has done so.
static struct error *inflate(struct trace *trace, struct rtems_dump *dump, size_t room,
			     bool is_known_cut)
{
	struct decompressor *decompressor;
	struct buffer inflated = { 0 };

	TRY(error_within(decompressor_create(COMPRESSION_ZLIB, &decompressor), "%s", trace->path));
	struct error *damage = decompressor_feed(decompressor, &dump->content, room + 1, &inflated);
	bool is_whole = decompressor_at_end(decompressor);

	decompressor_destroy(decompressor);
	error_destroy(damage);
	buffer_deinit(&dump->storage);
	dump->storage = inflated;
	dump->content = buffer_as_bytes(&inflated);
	if (inflated.length > room)
		return error_failed(
			"%s: inflates to more than the limit of %zu MiB (RTEMS_MAX_INFLATED_SIZE); "
			"inflate it with another tool and give the raw stream",
			trace->path, RTEMS_MAX_INFLATED_SIZE >> 20);
	if (!is_whole && !is_known_cut && is_stream(dump->content))
		rtems_dump_damage(
			trace, dump, inflated.length,
			damage ? "the zlib data is corrupt; items before this place may be wrong"
			       : "the zlib data is cut short");
	return NULL;
}

// Takes over the dump, and keeps it if it holds a stream.
static struct error *add_dump(struct trace *trace, struct rtems_dump dump, bool is_known_cut,
			      size_t *room, rtems_dumps *dumps)
{
	struct error *error =
		is_zlib(dump.content) ? inflate(trace, &dump, *room, is_known_cut) : NULL;

	*room -= MIN(*room, dump.storage.length);
	if (!error && is_stream(dump.content))
		vector_push(dumps, dump);
	else
		buffer_deinit(&dump.storage);
	return error;
}

static struct error *add_console_dumps(struct trace *trace, struct bytes input, size_t *room,
				       rtems_dumps *dumps)
{
	struct console console = console_of(input);
	struct console_dump found;

	for (struct buffer decoded = { 0 }; console_next_dump(&console, &decoded, &found);
	     decoded = (struct buffer){ 0 }) {
		struct rtems_dump dump = { buffer_as_bytes(&decoded), decoded, found.start.line,
					   found.start.offset };
		size_t earlier = dumps->count;

		TRY(add_dump(trace, dump, found.fault, room, dumps));
		if (dumps->count > RTEMS_MAX_DUMPS)
			return error_failed(
				"%s: line %zu: more than the limit of %d dumps (RTEMS_MAX_DUMPS); split the log",
				trace->path, found.start.line, RTEMS_MAX_DUMPS);
		bool is_kept = dumps->count > earlier;

		if (found.fault && (is_kept || found.is_marked))
			trace_damage(trace, found.fault_place.offset, "line %zu: %s; %s",
				     found.fault_place.line, found.fault,
				     is_kept ? "the rest of it is left out" : "it is left out");
		else if (found.is_marked && !is_kept)
			rtems_dump_damage(trace, &dump, 0,
					  "it holds no record stream, and is left out");
	}
	return NULL;
}

struct error *rtems_find_dumps(struct trace *trace, struct bytes input, rtems_dumps *dumps)
{
	size_t room = RTEMS_MAX_INFLATED_SIZE;

	if (is_utf16_log(input))
		return error_failed("%s: this console log is UTF-16; convert it with "
				    "'iconv -f UTF-16 -t UTF-8'",
				    trace->path);
	if (is_stream_or_zlib(input))
		TRY(add_dump(trace, (struct rtems_dump){ .content = input }, false, &room, dumps));
	else
		TRY(add_console_dumps(trace, input, &room, dumps));
	if (!dumps->count)
		return error_failed("%s: holds no readable RTEMS record stream; "
				    "a dump must be saved from its first line",
				    trace->path);
	return NULL;
}

void rtems_dumps_deinit(rtems_dumps *dumps)
{
	vector_each(dump, dumps)
		buffer_deinit(&dump->storage);
	vector_deinit(dumps);
}
