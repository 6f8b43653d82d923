// Finds TLP headers in text: kernel logs, lspci -vv, perf's dumps and bare words.
#pragma once

#include "base/diagnostics.h"
#include "base/error.h"
#include "base/vector.h"
#include "formats/pcie/ptt_entry.h"

// How perf printed each word's bytes. It changed from the first to the second in 2026.
enum dump_order {
	DUMP_LITTLE,
	DUMP_BIG,
	DUMP_UNKNOWN,
};

enum header_origin {
	ORIGIN_LOG,        // after "TLP Header:" or "HeaderLog:"
	ORIGIN_DUMP,       // rows of perf's dump
	ORIGIN_BARE,       // words that start a line
	ORIGIN_AMONG_TEXT, // words after other text; kept only if there is no log or dump
};

// A function and its domain, which is -1 if the text leaves it out.
struct reporter {
	bool is_known;
	unsigned id;
	int64_t domain;
};

struct pasted_header {
	struct ptt_entry entry;
	size_t word_count; // of `entry.words`, as the text may leave out an unused fourth
	enum header_origin origin;
	bool has_time;
	size_t line;              // where it starts, from 1
	size_t sequence;          // orders those of one line
	struct reporter reporter; // the device that logged it
};

struct pasted_headers {
	struct pasted_header *items;
	size_t count, capacity;
};

struct pasted_reader;

// `path` names the text in messages. A header that is cut short counts as damage.
struct pasted_reader *pasted_reader_create(const char *path, enum dump_order order,
					   struct diagnostics *diagnostics);
void pasted_reader_destroy(struct pasted_reader *reader);
// Takes one or more whole lines.
void pasted_reader_add(struct pasted_reader *reader, struct text lines);
// The headers are in the order of the text, and stay the reader's.
struct error *pasted_reader_finish(struct pasted_reader *reader, const struct pasted_headers **ret);
