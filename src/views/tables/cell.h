// One value in a table. A zeroed cell is null, and is what a NULL string or name gives.
#pragma once

#include "base/escape.h"
#include "base/names.h"

enum cell_kind {
	CELL_NULL,
	CELL_INTEGER,
	CELL_UNSIGNED, // above INT64_MAX; `text` has its twenty digits
	CELL_REAL,
	CELL_TEXT, // valid UTF-8
};

struct cell {
	enum cell_kind kind;
	uint32_t length; // of text
	union {
		int64_t integer;
		double real;
		const char *text;
	};
};

static inline struct text cell_text(const struct cell *cell)
{
	return (struct text){ cell->text, cell->length };
}

static inline struct cell integer_cell(int64_t value)
{
	return (struct cell){ CELL_INTEGER, .integer = value };
}

static inline struct cell unsigned_cell(struct arena *arena, uint64_t value)
{
	if (likely(value <= INT64_MAX))
		return integer_cell((int64_t)value);
	char *digits = arena_take(arena, NUMBER_MAX_LENGTH + PUT_SLACK);

	put_fixed_decimal(digits, value, NUMBER_MAX_LENGTH);
	return (struct cell){ CELL_UNSIGNED, NUMBER_MAX_LENGTH, .text = digits };
}

// Takes the text out of the buffer.
static inline struct cell buffer_cell(struct arena *arena, struct buffer *buffer)
{
	struct cell cell = { CELL_TEXT, (uint32_t)buffer->length,
			     .text = arena_copy(arena, buffer->data, buffer->length) };

	buffer->length = 0;
	return cell;
}

static inline struct cell text_cell(struct arena *arena, struct text text)
{
	if (likely(text_is_plain(text)))
		return (struct cell){ CELL_TEXT, (uint32_t)text.length,
				      .text = text.length ? text.data : "" };
	AUTO_BUFFER valid = { 0 };

	buffer_utf8(&valid, text);
	return buffer_cell(arena, &valid);
}

static inline struct cell string_cell(struct arena *arena, const char *string)
{
	return string ? text_cell(arena, text_of(string)) : (struct cell){ 0 };
}

static inline struct cell name_cell(struct arena *arena, const struct name *name)
{
	if (name && name->raw.data == name->plain.data)
		return (struct cell){ CELL_TEXT, (uint32_t)name->raw.length,
				      .text = name->raw.data };
	return name ? text_cell(arena, name->raw) : (struct cell){ 0 };
}

// Positive, as every engine's 64-bit integer can hold.
static inline struct cell id_cell(uint64_t hash)
{
	return integer_cell((int64_t)(hash >> 1));
}

static inline struct cell cell_if(bool is_present, struct cell cell)
{
	return is_present ? cell : (struct cell){ 0 };
}

// Nothing for a null; `print_text` does the quoting.
void cell_print(struct buffer *out, const struct cell *cell,
		void (*print_text)(struct buffer *, struct text));
// The cells of a row and a newline.
void csv_print_row(struct buffer *out, const struct cell *cells, size_t count);
