// Rebuilds PTT entries from the rows of perf's dump, and works out their byte order.
#pragma once

#include "formats/pcie/pasted.h"

// The rows of an entry, in the order of the dump.
enum dump_row {
	ROW_PREFIX,
	ROW_DW0,
	ROW_DW3 = ROW_DW0 + 3,
	ROW_TIME,
	ROW_COUNT,
};

struct dump_entry {
	uint32_t words[ROW_COUNT]; // as if the first byte shown were the most significant
	unsigned rows;             // a bit for each that was seen
	uint32_t last_offset;
	size_t line;
	size_t chunk; // how many headings came before it
	bool is_4dw, has_segments;
	uint32_t shown_length, shown_time; // from the label of a 4DW entry
};

// A zeroed one is empty.
struct pasted_dump {
	VECTOR(struct dump_entry) entries;
	size_t chunk;
	bool has_segments;
};

// False if the line is not part of a dump.
bool pasted_dump_add_line(struct pasted_dump *dump, struct text line, size_t line_number);
bool dump_entry_is_whole(const struct dump_entry *entry);

// Appends the whole entries. If `order` is unknown, each chunk's own entries decide it, or else
// those of all chunks; `*ret_inferred` gets a bit for each order that was chosen so.
struct error *pasted_dump_decode(const struct pasted_dump *dump, enum dump_order order,
				 struct pasted_headers *headers, unsigned *ret_inferred);
