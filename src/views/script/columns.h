// What `script -F` chooses: the columns of perf's layout, for each family of events.
#pragma once

#include "base/error.h"
#include "event/event.h"

enum column {
	COLUMN_COMM = 1 << 0,
	COLUMN_PID = 1 << 1,
	COLUMN_TID = 1 << 2,
	COLUMN_CPU = 1 << 3,
	COLUMN_MISC = 1 << 4,
	COLUMN_TOD = 1 << 5,
	COLUMN_TIME = 1 << 6,
	COLUMN_PERIOD = 1 << 7,
	COLUMN_EVENT = 1 << 8,
	COLUMN_TRACE = 1 << 9,
	COLUMN_ADDR = 1 << 10,
	COLUMN_DATA_SRC = 1 << 11,
	COLUMN_WEIGHT = 1 << 12,
	COLUMN_INS_LAT = 1 << 13,
	COLUMN_RETIRE_LAT = 1 << 14,
	COLUMN_CGROUP = 1 << 15,
	COLUMN_IP = 1 << 16,
	COLUMN_SYM = 1 << 17,
	COLUMN_SYMOFF = 1 << 18,
	COLUMN_DSO = 1 << 19,
	COLUMN_DSOFF = 1 << 20,
	COLUMN_SRCLINE = 1 << 21,
	COLUMN_IREGS = 1 << 22,
	COLUMN_UREGS = 1 << 23,
	COLUMN_BRSTACK = 1 << 24,
	COLUMN_BRSTACKSYM = 1 << 25,
	COLUMN_BRSTACKOFF = 1 << 26,
	COLUMN_BPF_OUTPUT = 1 << 27,
	COLUMN_PHYS_ADDR = 1 << 28,
	COLUMN_DATA_PAGE_SIZE = 1 << 29,
	COLUMN_CODE_PAGE_SIZE = 1 << 30,
};

// A zeroed choice gives perf's defaults.
struct field_choice {
	struct family_choice {
		bool replaces_defaults;
		unsigned added, removed;
	} families[FAMILY_SYNTHESIZED + 1];
};

// Applies one -F argument: "comm,tid", "+srcline,-dso" or "trace:time,trace".
struct error *field_choice_parse(struct field_choice *choice, const char *argument);
// The columns for a class's events, without those that need a part that its samples lack.
unsigned field_choice_columns(const struct field_choice *choice, const struct event_class *cls,
			      bool shows_stacks);
// Whether -F asks for any of these, which are no default ones.
bool field_choice_has(const struct field_choice *choice, unsigned columns);
