#include "views/data_source.h"

#define NOT_AVAILABLE 1 // bit 0 of each mask
#define HIT 2
#define MISS 4
#define LEVEL_NUMBER_NOT_AVAILABLE 15

// The names of the bits that are set, joined by "or"; `names` has an entry for each bit.
static void print_alternatives(struct buffer *out, uint64_t mask, const char *const *names)
{
	if (!mask)
		buffer_string(out, "N/A");
	for (; mask; mask &= mask - 1) {
		buffer_string(out, names[__builtin_ctzll(mask)]);
		buffer_string(out, mask & (mask - 1) ? " or " : "");
	}
}

static void print_operation(struct buffer *out, uint64_t source)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC", "No" };

	buffer_string(out, names[__builtin_ctzll(bits_at(source, 0, 5) | BIT(5))]);
}

static void print_numbered_level(struct buffer *out, uint64_t source, unsigned number)
{
	static const char *const levels[] = {
		NULL,  "L1",       "L2",  "L3",  "L4",        "L2 MHB",  "Memory-side Cache",
		NULL,  "Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM"
	};
	static const char *const hops[8] = { NULL, "core, same node", "node, same socket",
					     "socket, same board", "board" };
	const char *hop = hops[bits_at(source, 43, 3)];

	buffer_string(out, bits_at(source, 37, 1) ? "Remote " : "");
	if (hop)
		buffer_printf(out, "%s ", hop);
	if (levels[number])
		buffer_string(out, levels[number]);
	else
		buffer_printf(out, "Unknown level %u", number);
}

void data_source_print_level(struct buffer *out, uint64_t source)
{
	static const char *const levels[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
	};
	uint64_t mask = bits_at(source, 5, 14);
	unsigned number = (unsigned)bits_at(source, 33, 4);
	bool is_numbered = number && number != LEVEL_NUMBER_NOT_AVAILABLE;

	if (is_numbered)
		print_numbered_level(out, source, number);
	else
		print_alternatives(out, mask >> 3, levels);
	if (is_numbered || mask >> 3)
		buffer_string(out, mask & HIT ? " hit" : mask & MISS ? " miss" : " ");
}

void data_source_print_snoop(struct buffer *out, uint64_t source)
{
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };

	print_alternatives(out, bits_at(source, 19, 5) | bits_at(source, 38, 2) << 5, names);
}

void data_source_print_tlb(struct buffer *out, uint64_t source)
{
	static const char *const names[] = { "N/A", NULL, NULL, "L1", "L2", "Walker", "Fault" };
	uint64_t mask = bits_at(source, 26, 7);

	print_alternatives(out, mask & ~(uint64_t)(HIT | MISS), names);
	buffer_string(out, mask & HIT ? " hit" : "");
	buffer_string(out, mask & MISS ? " miss" : "");
}

void data_source_print_lock(struct buffer *out, uint64_t source)
{
	uint64_t mask = bits_at(source, 24, 2);

	buffer_string(out, mask & NOT_AVAILABLE ? "N/A" : mask ? "Yes" : "No");
}

void data_source_print_block(struct buffer *out, uint64_t source)
{
	static const char *const names[] = { " N/A", " Data", " Addr", " Data Addr" };
	uint64_t mask = bits_at(source, 40, 3);

	buffer_string(out, names[mask & NOT_AVAILABLE ? 0 : mask >> 1]);
}

void data_source_print(struct buffer *out, uint64_t source)
{
	static const struct {
		const char *heading;
		void (*print)(struct buffer *out, uint64_t source);
	} parts[] = {
		{ "|OP ", print_operation },          { "|LVL ", data_source_print_level },
		{ "|SNP ", data_source_print_snoop }, { "|TLB ", data_source_print_tlb },
		{ "|LCK ", data_source_print_lock },  { "|BLK ", data_source_print_block },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
		buffer_string(out, parts[i].heading);
		parts[i].print(out, source);
	}
}

void page_size_print(struct buffer *out, uint64_t size)
{
	const char *unit = "BKMG";

	if (!size) {
		buffer_string(out, "N/A");
		return;
	}
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	buffer_unsigned(out, size);
	buffer_char(out, *unit);
}
