// What older releases of perf can read, and how to say things in their terms.
#pragma once

#include "base/arena.h"
#include "formats/perf/write_record.h"

// Each of these sets has only ever grown at its end.
struct perf_release {
	unsigned major, minor;
	uint32_t attr_size;
	enum attr_flag last_flag;
	enum sample_part last_sample_part;
	enum read_format last_read_part;
	unsigned branch_type_bits;
	enum record_type last_kernel_record, last_user_record;
};

// The newest known release that is not after `version`, such as "5.15".
struct error *perf_release_find(const char *version, const struct perf_release **ret);
bool perf_release_has_record(const struct perf_release *release, uint32_t type);

void perf_release_lower_attr(const struct perf_release *release, struct perf_attr *attr);
// Makes a sample of one shape fit the other, whose attribute was lowered.
void perf_lower_sample(const struct sample_shape *from, const struct sample_shape *to,
		       struct sample *sample, struct arena *scratch);
// `from` and `to` are as above, for the record's event.
void perf_release_lower_record(const struct perf_release *release, const struct sample_shape *from,
			       const struct sample_shape *to, struct perf_record *record,
			       struct arena *scratch);
