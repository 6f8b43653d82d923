#include "symbols/symbol_lists.h"

#include "base/text.h"

#define TYPICAL_LINE_LENGTH 32

// "ffffffffc0201000 t name\t[module]"
struct kallsyms_line {
	uint64_t address;
	char type;
	struct text name, module;
};

struct span {
	struct text module, lines;
};

// Eight lower-case hex digits at once; a kallsyms has millions of them.
ALWAYS_INLINE bool read_eight_digits(const char *digits, uint64_t *ret)
{
	uint64_t word = load_u64(digits, true);
	uint64_t value = (word & EACH_BYTE(0x0f)) + (word >> 6 & EACH_BYTE(1)) * 9;
	uint64_t letters = (value + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);

	// They were digits if spelling their values gives them back.
	if ((value & EACH_BYTE(0x10)) || value + EACH_BYTE('0') + letters * ('a' - '9' - 1) != word)
		return false;
	value = (value | value >> 4) & UINT64_C(0x00ff00ff00ff00ff);
	value = (value | value >> 8) & UINT64_C(0x0000ffff0000ffff);
	*ret = (uint32_t)(value | value >> 16);
	return true;
}

// Takes a hex number and the blanks around it off the front.
static bool consume_hex(struct text *text, uint64_t *ret)
{
	text_consume(text, BYTE_ORDER_MARK);
	*text = text_trim(*text);
	if (!text_consume_unsigned(text, 16, ret) || !text->length ||
	    (text->data[0] != ' ' && text->data[0] != '\t'))
		return false;
	*text = text_trim(*text);
	return true;
}

ALWAYS_INLINE bool consume_address(struct text *text, uint64_t *ret)
{
	uint64_t high, low;

	if (text->length < 19 || text->data[16] != ' ' || text->data[17] <= ' ' ||
	    text->data[text->length - 1] <= ' ' || !read_eight_digits(text->data, &high) ||
	    !read_eight_digits(text->data + 8, &low))
		return consume_hex(text, ret);
	*ret = high << 32 | low;
	*text = (struct text){ text->data + 17, text->length - 17 };
	return true;
}

ALWAYS_INLINE bool parse_line(struct text text, struct kallsyms_line *line)
{
	// Address 0 is what the kernel shows to those who may not know the real one.
	if (!consume_address(&text, &line->address) || !line->address || text.length < 3 ||
	    text.data[1] > ' ')
		return false;
	line->type = text.data[0];
	line->name = (struct text){ text.data + 2, text.length - 2 };
	line->module = TEXT("");
	if (unlikely(text.data[2] <= ' '))
		line->name = text_trim(line->name);
	const char *bracket = text.data[text.length - 1] == ']'
				      ? memchr(line->name.data, '[', line->name.length)
				      : NULL;

	if (bracket) {
		size_t length = (size_t)(bracket - line->name.data);

		line->module = text_after(line->name, length);
		line->name = text_trim((struct text){ line->name.data, length });
	}
	// ARM's "$x" and the like mark the kind of code, and name nothing.
	return line->name.length && line->name.data[0] != '$';
}

ALWAYS_INLINE bool is_function_or_variable(char type)
{
	type |= 0x20;
	return type == 't' || type == 'w' || type == 'd' || type == 'b';
}

ALWAYS_INLINE void add_line(struct symbol_table *table, const struct kallsyms_line *line)
{
	symbol_table_add(table, line->address, 0, line->name, SYMBOL_UNSIZED);
}

static bool is_span_of(const void *span, const void *module)
{
	return text_equal(((const struct span *)span)->module, *(const struct text *)module);
}

static struct span *find_span(const struct kallsyms_index *index, struct text module)
{
	return table_find(&index->spans, hash_text(module), is_span_of, &module);
}

static void note_module_line(struct kallsyms_index *index, struct text module, struct text line)
{
	struct span *span = find_span(index, module);

	if (!span) {
		span = ARENA_NEW(&index->arena, struct span);
		*span = (struct span){ module, line };
		table_add(&index->spans, hash_text(module), span);
	}
	span->lines.length = (size_t)(line.data - span->lines.data) + line.length;
}

void kallsyms_index_deinit(struct kallsyms_index *index)
{
	table_deinit(&index->spans);
	arena_deinit(&index->arena);
}

void kallsyms_read(struct text text, struct symbol_table *table, struct kallsyms_index *index)
{
	struct kallsyms_line line;

	symbol_table_reserve(table, text.length / TYPICAL_LINE_LENGTH);
	// parse_line trims a CR itself, and only where there is one.
	for (struct text piece; text_split(&text, '\n', &piece);) {
		if (!parse_line(piece, &line))
			continue;
		if (index && line.module.length)
			note_module_line(index, line.module, piece);
		else if (index ? is_function_or_variable(line.type) : (line.type | 0x20) != 'a')
			add_line(table, &line);
	}
}

void kallsyms_read_module(const struct kallsyms_index *index, struct text name,
			  struct symbol_table *table)
{
	const struct span *span = find_span(index, name);
	struct kallsyms_line line;

	for (struct text text = span ? span->lines : TEXT(""), piece;
	     text_next_line(&text, &piece);)
		if (parse_line(piece, &line) && text_equal(line.module, name) &&
		    is_function_or_variable(line.type))
			add_line(table, &line);
}

// "7f3a10 1c name of the function"
void perf_map_read(struct text text, struct symbol_table *table)
{
	uint64_t start, size;

	for (struct text line; text_next_line(&text, &line);)
		if (consume_hex(&line, &start) && consume_hex(&line, &size) && size)
			symbol_table_add(table, start, size, line, SYMBOL_GLOBAL);
}
