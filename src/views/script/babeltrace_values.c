// Numbers, strings, enumerations and compound values, as babeltrace2 prints them.
#include "views/script/babeltrace_values.h"

#include "base/escape.h"
#include "base/names.h"
#include "base/text.h"

#define LONGEST_NUMBER (2 + 64) // in binary

enum notation {
	NOTATION_UNSIGNED,
	NOTATION_SIGNED,
	NOTATION_HEXADECIMAL,
	NOTATION_OCTAL,
	NOTATION_BINARY,
	NOTATION_OTHER, // the field's kind decides
};

struct label_text {
	uint64_t first, last; // with the sign bit flipped, if that puts them in order
	struct text quoted;
	size_t rank; // the index of the first label of this name
};

struct label_texts {
	uint64_t sign_bit;
	bool is_searchable; // no two overlap, and they have been sorted
	size_t count;
	struct label_text items[];
};

// ---- Integers

ALWAYS_INLINE char *put_small_or_unsigned(char *to, uint64_t number)
{
	*to = (char)('0' + number % 16);
	return number < 10 ? to + 1 : put_unsigned(to, number);
}

ALWAYS_INLINE char *put_upper_hex(char *to, uint64_t number)
{
	char *end = put_hex(to, number);

	// Of the hex digits, only the letters have bit 6 set; clearing bit 5 makes them capitals.
	for (; to < end; to += 8) {
		uint64_t digits = load_u64(to, false);

		store_u64(to, digits & ~((digits & EACH_BYTE(0x40)) >> 1), false);
	}
	return end;
}

// One digit for each `width` bits, up to the highest bit of `extent`.
static char *put_bit_groups(char *to, uint64_t number, unsigned width, uint64_t extent)
{
	for (unsigned i = (unsigned)(63 - __builtin_clzll(extent | 1)) / width + 1; i--;)
		*to++ = (char)('0' + bits_at(number, i * width, width));
	return to;
}

ALWAYS_INLINE char *put_integer(char *to, const struct value_format *format, uint64_t number)
{
	uint64_t shown = number & format->mask;

	if (format->notation == NOTATION_HEXADECIMAL)
		return put_upper_hex(put_text(to, TEXT("0x")), shown);
	if (unlikely(format->notation == NOTATION_OCTAL))
		return put_bit_groups(put_text(to, TEXT("0")), shown, 3, shown);
	if (unlikely(format->notation == NOTATION_BINARY))
		return put_bit_groups(put_text(to, TEXT("0b")), shown, 1, format->mask);
	if (unlikely(format->notation == NOTATION_SIGNED && number >> 63))
		return put_unsigned(put_text(to, TEXT("-")), -number);
	return put_small_or_unsigned(to, number);
}

static void print_integer(struct buffer *out, const struct value_format *format, uint64_t number)
{
	buffer_commit(out, put_integer(buffer_reserve(out, LONGEST_NUMBER), format, number));
}

// A number's text is kept once it has come twice in a row.
ALWAYS_INLINE void print_bare_integer(struct buffer *out, struct value_format *format,
				      uint64_t number)
{
	if (number != format->number) {
		char *to = buffer_reserve(out, format->prefix_length + LONGEST_NUMBER);

		format->number = number;
		format->length = 0;
		to = put_padded(to, (struct text){ format->text, format->prefix_length });
		buffer_commit(out, put_integer(to, format, number));
		return;
	}
	if (unlikely(!format->length))
		format->length =
			(size_t)(put_integer(format->text + format->prefix_length, format, number) -
				 format->text);
	buffer_padded(out, (struct text){ format->text, format->length });
}

// ---- Strings

static void print_string(struct buffer *out, struct text text)
{
	// What C escapes and buffer_plain does not.
	static const char letters[UINT8_MAX + 1] = {
		['\\'] = '\\', ['\''] = '\'',  ['"'] = '"',  ['?'] = '?',  ['\a'] = 'a',
		['\b'] = 'b',  ['\033'] = 'e', ['\f'] = 'f', ['\v'] = 'v',
	};
	size_t start = 0;

	buffer_char(out, '"');
	for (size_t i = 0; i < text.length; i++) {
		char letter = letters[(uint8_t)text.data[i]];

		if (likely(!letter))
			continue;
		buffer_plain(out, (struct text){ text.data + start, i - start });
		buffer_char(out, '\\');
		buffer_char(out, letter);
		start = i + 1;
	}
	buffer_plain(out, text_after(text, start));
	buffer_char(out, '"');
}

// ---- Making formats

void value_formats_deinit(struct value_formats *formats)
{
	table_deinit(&formats->labels);
	arena_deinit(&formats->arena);
}

static int compare_by_value(const void *a, const void *b)
{
	return COMPARE(((const struct label_text *)a)->first,
		       ((const struct label_text *)b)->first);
}

static int compare_by_rank(const void *a, const void *b)
{
	return COMPARE(((const struct label_text *)a)->rank, ((const struct label_text *)b)->rank);
}

// Labels that overlap are all printed, in the order of their declaration.
static void sort_labels(struct label_texts *labels, bool is_bit_map)
{
	struct label_text *items = labels->items;

	qsort(items, labels->count, sizeof(*items), compare_by_value);
	labels->is_searchable = !is_bit_map;
	for (size_t i = 1; i < labels->count; i++)
		labels->is_searchable &= items[i].first > items[i - 1].last;
	if (!labels->is_searchable)
		qsort(items, labels->count, sizeof(*items), compare_by_rank);
}

static void quote_labels(struct label_texts *labels, const struct label *declared,
			 struct arena *arena)
{
	struct names names = { 0 };
	struct table first_by_name = { 0 };
	AUTO_BUFFER quoted = { 0 };

	for (size_t i = 0; i < labels->count; i++, quoted.length = 0) {
		const struct name *name = names_intern(&names, text_of(declared[i].name));
		const struct label_text *first = table_get(&first_by_name, (uintptr_t)name);

		print_string(&quoted, name->raw);
		labels->items[i] = (struct label_text){
			.first = declared[i].first ^ labels->sign_bit,
			.last = declared[i].last ^ labels->sign_bit,
			.quoted = arena_text(arena, buffer_as_text(&quoted)),
			.rank = first ? first->rank : i,
		};
		table_put(&first_by_name, (uintptr_t)name, &labels->items[i]);
	}
	table_deinit(&first_by_name);
	names_deinit(&names);
}

static const struct label_texts *render_labels(struct value_formats *formats,
					       const struct field *field)
{
	uint64_t sign_bit = field->kind == FIELD_SIGNED ? BIT(63) : 0;
	struct label_texts *labels = table_get(&formats->labels, (uintptr_t)field->labels);

	if (labels && labels->count == field->label_count && labels->sign_bit == sign_bit)
		return labels;
	labels = arena_zeroed(&formats->arena,
			      sizeof(*labels) + field->label_count * sizeof(struct label_text));
	labels->sign_bit = sign_bit;
	labels->count = field->label_count;
	quote_labels(labels, field->labels, &formats->arena);
	sort_labels(labels, field->is_bit_map);
	table_put(&formats->labels, (uintptr_t)field->labels, labels);
	return labels;
}

static enum notation notation_of(const struct field *field)
{
	if (field->kind != FIELD_UNSIGNED && field->kind != FIELD_SIGNED)
		return NOTATION_OTHER;
	if (field->base == 16)
		return NOTATION_HEXADECIMAL;
	if (field->base == 8 || field->base == 2)
		return field->base == 8 ? NOTATION_OCTAL : NOTATION_BINARY;
	return field->kind == FIELD_SIGNED ? NOTATION_SIGNED : NOTATION_UNSIGNED;
}

// A negative number is shown in as many whole digits as its width needs.
static uint64_t mask_of(const struct field *field)
{
	unsigned digit = field->base == 16 ? 4 : field->base == 8 ? 3 : 1;
	unsigned bits = (field->bits + digit - 1) / digit * digit;

	return bits && bits < 64 ? BIT(bits) - 1 : UINT64_MAX;
}

struct value_format value_format_create(struct value_formats *formats, const struct field *field,
					struct text lead, bool is_named)
{
	struct value_format format = { .notation = (uint8_t)notation_of(field),
				       .mask = mask_of(field) };
	size_t count = field->kind == FIELD_ARRAY ? 1 : field->child_count;
	struct value_format *children = ARENA_ARRAY(&formats->arena, struct value_format, count);
	bool is_struct = field->kind == FIELD_STRUCT;
	AUTO_BUFFER prefix = { 0 };

	buffer_text(&prefix, lead);
	if (is_named) {
		buffer_plain(&prefix, text_of(field->name));
		buffer_string(&prefix, " = ");
	}
	format.text = arena_zeroed(&formats->arena, prefix.length + LONGEST_NUMBER + PUT_SLACK);
	format.prefix_length = prefix.length;
	put_text(format.text, buffer_as_text(&prefix));
	format.is_bare_integer = format.notation != NOTATION_OTHER && !field->label_count;
	if (format.notation != NOTATION_OTHER && field->label_count)
		format.labels = render_labels(formats, field);
	for (size_t i = 0; i < count; i++)
		children[i] =
			value_format_create(formats, &field->children[i],
					    is_struct && i ? TEXT(", ") : TEXT(" "), is_struct);
	format.children = children;
	return format;
}

// ---- Printing

// The only label that could cover `key`.
static size_t search_labels(const struct label_texts *labels, uint64_t key)
{
	size_t low = 0;

	for (size_t count = labels->count; count > 1; count -= count / 2)
		low += labels->items[low + count / 2].first <= key ? count / 2 : 0;
	return low;
}

static bool covers(const struct label_text *label, uint64_t key, bool is_bit_map)
{
	if (!is_bit_map)
		return label->first <= key && key <= label->last;
	return label->first <= MIN(label->last, 63) &&
	       low_bits(key, (unsigned)MIN(label->last, 63) + 1) >> label->first;
}

// Puts `lead` before the first. False if none covers the value.
static bool print_labels(struct buffer *out, const struct label_texts *labels,
			 const struct value *value, const char *lead)
{
	uint64_t key = value->number ^ labels->sign_bit;
	size_t first = labels->is_searchable ? search_labels(labels, key) : 0;
	size_t end = labels->is_searchable ? first + 1 : labels->count;
	const struct label_text *last = NULL;

	for (const struct label_text *label = &labels->items[first]; label < &labels->items[end];
	     label++) {
		if (!covers(label, key, value->field->is_bit_map) ||
		    (last && last->rank == label->rank))
			continue;
		buffer_string(out, last ? ", " : lead);
		buffer_text(out, label->quoted);
		last = label;
	}
	return last;
}

static void print_labelled(struct buffer *out, const struct value_format *format,
			   const struct value *value)
{
	if (value->field->is_bit_map) {
		print_integer(out, format, value->number);
		if (print_labels(out, format->labels, value, " { "))
			buffer_string(out, " }");
		return;
	}
	if (!print_labels(out, format->labels, value, "( "))
		buffer_string(out, "( <unknown>");
	buffer_string(out, " : container = ");
	print_integer(out, format, value->number);
	buffer_string(out, " )");
}

static void print_array(struct buffer *out, struct value_format *element, const struct value *array)
{
	buffer_char(out, '[');
	for (size_t i = 0; i < array->count; i++) {
		char *to =
			buffer_reserve(out, sizeof(", [] = ") + NUMBER_MAX_LENGTH + LONGEST_NUMBER);

		*to = ',';
		to = put_small_or_unsigned(put_text(to + (i > 0), TEXT(" [")), i);
		to = put_text(to, TEXT("] = "));
		if (element->is_bare_integer) {
			buffer_commit(out, put_integer(to, element, array->items[i].number));
		} else {
			buffer_commit(out, to - 1); // the element's prefix is a space
			babeltrace_print_values(out, element, &array->items[i], 1);
		}
	}
	buffer_string(out, " ]");
}

static void print_members(struct buffer *out, struct value_format *formats,
			  const struct value *value)
{
	buffer_char(out, '{');
	babeltrace_print_values(out, formats, value->items, value->count);
	buffer_string(out, " }");
}

__attribute__((noinline)) static void
print_other(struct buffer *out, const struct value_format *format, const struct value *value)
{
	const struct field *field = value->field;

	if (!field || (field->kind == FIELD_VARIANT && (!value->count || !value->items->field)))
		buffer_string(out, "<none>");
	else if (field->kind == FIELD_STRING)
		print_string(out, value_text(value));
	else if (field->kind == FIELD_ARRAY)
		print_array(out, format->children, value);
	else if (field->kind == FIELD_STRUCT)
		print_members(out, format->children, value);
	else if (field->kind == FIELD_VARIANT)
		print_members(out, &format->children[value->items->field - field->children], value);
	else if (field->kind == FIELD_BOOLEAN)
		buffer_string(out, value->number ? "true" : "false");
	else if (field->kind == FIELD_REAL)
		buffer_printf(out, "%g", value->real);
	else
		print_labelled(out, format, value);
}

void babeltrace_print_values(struct buffer *out, struct value_format *formats,
			     const struct value *values, size_t count)
{
	struct value_format *format = formats;

	for (const struct value *value = values; value < values + count; value++, format++) {
		if (likely(format->is_bare_integer && value->field)) {
			print_bare_integer(out, format, value->number);
		} else {
			buffer_padded(out, (struct text){ format->text, format->prefix_length });
			print_other(out, format, value);
		}
	}
}
