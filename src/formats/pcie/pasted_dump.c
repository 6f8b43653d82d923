#include "formats/pcie/pasted_dump.h"

#include "formats/pcie/pasted_tokens.h"
#include "formats/pcie/tlp_problems.h"

#define HEADER_ROWS (0xfU << ROW_DW0)
// One order is taken if this many times more entries speak for it than against it.
#define CLEAR_MAJORITY 4
// Before its fix, perf took a 4DW entry's Time from the top of the word.
#define OLD_PERF_TIME_SHIFT 21

// ": 01 00 00 60", after the offset.
static bool take_bytes(struct text *rest, uint32_t *ret)
{
	*ret = 0;
	for (size_t i = 0; i < 4; i++) {
		struct token token = take_token(rest);
		uint32_t byte;

		if (token_hex(token, &byte) != 2 || gap_has(token, ':') != !i)
			return false;
		*ret = *ret << 8 | byte;
	}
	return true;
}

static bool take_label(struct text *rest, enum dump_row *ret)
{
	static const char *const labels[ROW_COUNT] = {
		"Prefix", "DW0", "DW1", "DW2", "DW3", "Time"
	};

	take_word(rest, "Header");
	for (*ret = 0; *ret < ROW_COUNT; ++*ret)
		if (take_word(rest, labels[*ret]))
			return true;
	return false;
}

static uint32_t number_after(struct text rest, const char *label)
{
	uint32_t number;

	while (rest.length)
		if (token_is(take_token(&rest), label) && token_hex(take_token(&rest), &number))
			return number;
	return UINT32_MAX;
}

// The entry that this row continues, or a new one.
static struct dump_entry *entry_for(struct pasted_dump *dump, enum dump_row row, uint32_t offset,
				    size_t line_number)
{
	if (dump->entries.count) {
		struct dump_entry *last = &dump->entries.items[dump->entries.count - 1];
		uint32_t step = offset - last->last_offset;

		// Released perf counts the reserved word before Time; its documentation does not.
		if (last->chunk == dump->chunk && last->rows >> row == 0 &&
		    (step == 4 || (step == 8 && row == ROW_TIME)))
			return last;
	}
	vector_push(&dump->entries, (struct dump_entry){ .line = line_number,
							 .chunk = dump->chunk,
							 .has_segments = dump->has_segments });
	return &dump->entries.items[dump->entries.count - 1];
}

static bool add_row(struct pasted_dump *dump, uint32_t offset, struct text rest, size_t line_number)
{
	enum dump_row row = ROW_DW0;
	uint32_t word;

	if (!take_bytes(&rest, &word))
		return false;
	bool is_4dw = take_word(&rest, "Format");

	if (!is_4dw && !take_label(&rest, &row))
		return false;
	struct dump_entry *entry = entry_for(dump, row, offset, line_number);

	entry->words[row] = word;
	entry->rows |= 1U << row;
	entry->last_offset = offset;
	if (is_4dw) {
		entry->is_4dw = true;
		entry->shown_length = number_after(rest, "Length");
		entry->shown_time = number_after(rest, "Time");
	}
	return true;
}

bool pasted_dump_add_line(struct pasted_dump *dump, struct text line, size_t line_number)
{
	while (line.length) {
		struct token token = take_token(&line);
		uint32_t offset;

		if (token_hex(token, &offset) == 8 && add_row(dump, offset, line, line_number))
			return true;
		if (token_is(token, "HISI") && take_word(&line, "PTT") &&
		    take_word(&line, "data")) {
			dump->chunk++;
			dump->has_segments = number_after(line, "pattern") == 1;
			return true;
		}
	}
	return false;
}

bool dump_entry_is_whole(const struct dump_entry *entry)
{
	return (entry->rows & HEADER_ROWS) == HEADER_ROWS;
}

static struct ptt_entry decode(const struct dump_entry *entry, enum dump_order order)
{
	uint32_t words[ROW_COUNT];

	for (size_t i = 0; i < ROW_COUNT; i++)
		words[i] = order == DUMP_BIG ? entry->words[i] : __builtin_bswap32(entry->words[i]);
	if (entry->is_4dw)
		return ptt_entry_from_4dw(words + ROW_DW0, entry->has_segments);
	return ptt_entry_from_8dw(words + ROW_DW0, words[ROW_PREFIX], words[ROW_TIME],
				  entry->has_segments);
}

// How badly an order fits an entry. The label of a 4DW entry outweighs the rules of PCIe, which a
// packet may well break.
static unsigned misfit(const struct dump_entry *shown, enum dump_order order)
{
	struct ptt_entry entry = decode(shown, order);
	bool is_undefined = entry.tlp.kind == TLP_INVALID ||
			    (entry.tlp.prefix && !tlp_word_is_prefix(entry.tlp.prefix));
	bool is_malformed = tlp_problems(&entry.tlp) & TLP_MALFORMED;
	bool fits_label = shown->shown_length == tlp_raw_length(&entry.tlp) &&
			  (shown->shown_time == entry.time ||
			   shown->shown_time == entry.words[0] >> OLD_PERF_TIME_SHIFT);

	return 4U * (shown->is_4dw && !fits_label) + 2U * is_undefined + is_malformed;
}

static enum dump_order infer_order(const struct dump_entry *entries, size_t count)
{
	size_t for_little = 0, for_big = 0;

	for (size_t i = 0; i < count; i++) {
		if (!dump_entry_is_whole(&entries[i]))
			continue;
		unsigned little = misfit(&entries[i], DUMP_LITTLE),
			 big = misfit(&entries[i], DUMP_BIG);

		for_little += little < big;
		for_big += big < little;
	}
	if (for_little > CLEAR_MAJORITY * for_big)
		return DUMP_LITTLE;
	return for_big > CLEAR_MAJORITY * for_little ? DUMP_BIG : DUMP_UNKNOWN;
}

static bool is_empty(const struct dump_entry *entry)
{
	return !(entry->words[ROW_DW0] | entry->words[ROW_DW0 + 1] | entry->words[ROW_DW0 + 2] |
		 entry->words[ROW_DW3]);
}

static struct error *decode_chunk(const struct dump_entry *entries, size_t count,
				  enum dump_order order, struct pasted_headers *headers)
{
	for (const struct dump_entry *entry = entries; entry < entries + count; entry++) {
		if (!dump_entry_is_whole(entry))
			continue;
		if (order == DUMP_UNKNOWN && !is_empty(entry))
			return error_failed("line %zu: this dump's byte order is ambiguous; give "
					    "--byte-order little if perf printed each word's bytes "
					    "in file order, as it did until 2026, or else "
					    "--byte-order big",
					    entry->line);
		vector_push(headers, (struct pasted_header){ .entry = decode(entry, order),
							     .word_count = TLP_HEADER_WORDS,
							     .origin = ORIGIN_DUMP,
							     .has_time = entry->is_4dw ||
									 entry->rows >> ROW_TIME,
							     .line = entry->line });
	}
	return NULL;
}

struct error *pasted_dump_decode(const struct pasted_dump *dump, enum dump_order order,
				 struct pasted_headers *headers, unsigned *ret_inferred)
{
	const struct dump_entry *entries = dump->entries.items;
	enum dump_order overall = infer_order(entries, dump->entries.count);

	*ret_inferred = 0;
	for (size_t start = 0, end = 0; start < dump->entries.count; start = end) {
		enum dump_order chosen = order;

		while (end < dump->entries.count && entries[end].chunk == entries[start].chunk)
			end++;
		if (order == DUMP_UNKNOWN) {
			chosen = infer_order(entries + start, end - start);
			chosen = chosen == DUMP_UNKNOWN ? overall : chosen;
			*ret_inferred |= 1U << chosen;
		}
		TRY(decode_chunk(entries + start, end - start, chosen, headers));
	}
	return NULL;
}
