// The columns of perf's layout that are off the usual path: places spelled in another way than
// the default, and the parts of a sample that have to be decoded first.
#pragma once

#include "views/script/columns.h"
#include "views/script/script.h"

#define COLUMNS_BEFORE_PLACE                                                                  \
	(COLUMN_ADDR | COLUMN_DATA_SRC | COLUMN_WEIGHT | COLUMN_INS_LAT | COLUMN_RETIRE_LAT | \
	 COLUMN_CGROUP)
#define COLUMNS_AFTER_PLACE                                                                     \
	(COLUMN_IREGS | COLUMN_UREGS | COLUMN_BRSTACK | COLUMN_BRSTACKSYM | COLUMN_BRSTACKOFF | \
	 COLUMN_BPF_OUTPUT | COLUMN_PHYS_ADDR | COLUMN_DATA_PAGE_SIZE | COLUMN_CODE_PAGE_SIZE)

struct line {
	const struct script_options *options;
	struct worker *worker;
	const struct event *event;
	unsigned columns;
};

// What follows a frame's address: its symbol, module and source line, as far as they were chosen.
void print_frame_columns(const struct line *line, const struct frame *frame);
// Only the last of those.
void print_frame_source(const struct line *line, const struct frame *frame);
void print_columns_before_place(const struct line *line);
void print_columns_after_place(const struct line *line);
// The misc and tod columns.
void print_flags_and_date(const struct line *line);
