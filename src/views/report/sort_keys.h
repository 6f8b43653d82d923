// The columns that a report can have: sums, and the keys that tell rows apart.
#pragma once

#include "views/report/report.h"

#define LEVEL_WIDTH 4 // "[k] "

enum sum {
	SUM_PERIOD,
	SUM_WITH_CHILDREN,
	SUM_SAMPLES,
	SUM_KERNEL, // from here on, only with KEY_BY_MODE
	SUM_USER,
	SUM_GUEST_KERNEL,
	SUM_GUEST_USER,
	SUM_ELSEWHERE,
	SUM_COUNT,
};

enum key_trait {
	KEY_PERCENT = 1 << 0,       // a sum that is shown as a share of the total
	KEY_READS_SAMPLE = 1 << 1,  // needs more than an event's header
	KEY_OWN_FRAME = 1 << 2,     // the sampled address, a caller, or a branch's target
	KEY_OTHER_FRAME = 1 << 3,   // a branch's source, or the data that was accessed
	KEY_EXACT_ADDRESS = 1 << 4, // tells apart the addresses within a function
	KEY_DESCENDING = 1 << 5,
	KEY_RAGGED = 1 << 6, // is not padded at the end of a line
	KEY_RIGHT_ALIGNED = 1 << 7,
	KEY_TIMES_SAMPLES = 1 << 8, // shows its rank multiplied by the row's samples
	KEY_SUM = 1 << 9,           // is a sum and no key at all
	KEY_BY_MODE = 1 << 10,      // a sum of the samples in one CPU mode
};

// One sample, or one of its branches, as a worker meets it.
struct sighting {
	const struct report_options *options;
	const struct event *event;
	const struct sample *sample; // with KEY_READS_SAMPLE
	struct branch branch;
	struct worker *worker;
	struct names *names; // for texts that must outlive the batch
	struct buffer *text; // to work in
};

// What one column of a row is about.
struct subject {
	const struct report_options *options;
	const struct column *column;
	const struct trace *trace;
	struct resolver *resolver;
	union word {
		uint64_t number;
		const struct name *name;
	} word;                   // what the key's `read` gave
	struct stack_entry entry; // for a key with a frame
	bool is_recorded;         // whether the event has such an address at all
	const struct name *last_comm;
};

// The first three members tell rows apart, and order them.
struct cell {
	uint64_t rank;
	struct text text;
	uint64_t variant;
	uint32_t width;   // that it asks of its column; 0 for as much as it takes
	bool shows_level; // in brackets, before the text
	char level;       // if it is not the row's
	bool is_inlined;
	bool is_number;         // and so is never cut to fit
	uint8_t address_digits; // if it shows `variant` as an address, in place of a text
};

struct sort_key {
	const char *name, *heading;
	uint8_t minimum_width;
	unsigned traits; // enum key_trait
	// Takes what the key needs from a sample. NULL if it needs only a frame.
	union word (*read)(const struct sighting *sighting, const struct column *column);
	// The cell's text is what this appends to `text`, unless it sets one that lasts.
	void (*describe)(const struct subject *subject, struct cell *cell, struct buffer *text);
	enum report_mode only_in; // REPORT_SAMPLES if any mode will do
	enum sum sum;
	// For keys that share their functions.
	uint64_t mask;
	void (*spell)(struct buffer *out, uint64_t number);
};

struct column {
	const struct sort_key *key;
	const char *heading;
	const char *event_name; // for a field: part of the names of the events meant, or ""
	size_t word, cell;      // its places in a tally and in a row
	size_t chosen_width;    // 0 to fit
	bool is_elided;         // a filter leaves it only one value
};

static inline bool sort_key_fits(const struct sort_key *key, enum report_mode mode)
{
	return key->only_in == REPORT_SAMPLES || key->only_in == mode;
}

// Appends the name of each key that fits, and a comma.
void sort_keys_list(struct buffer *out, enum report_mode mode);
// The first key whose name starts with `name`, or NULL.
const struct sort_key *sort_key_find(struct text name);
// Stands for the event field that the column's heading names.
extern const struct sort_key field_key;
// The index of that field in the class, or -1.
int column_field(const struct column *column, const struct event_class *cls);

// The sample's weight, or the first of its three.
uint64_t access_cost(const struct sighting *sighting);
// "file.c:12". False, with nothing appended, if the frame has no line.
bool print_source_line(struct buffer *out, struct resolver *resolver, const struct frame *frame,
		       bool full_path);
