// Setting up HiSilicon's PCIe Tune and Trace device, which writes packet headers to an AUX area.
#pragma once

#include "formats/perf/write_record.h"
#include "record/target.h"

bool is_ptt_event(const struct recorded_event *event);
// perf's decoder takes one such event, and takes it to be the first.
struct error *ptt_move_to_front(struct event_list *events);
struct error *ptt_configure(struct recorded_event *event, const struct target *target);
size_t ptt_default_aux_size(void);
// Appends the record that tells readers what the AUX data is.
struct error *ptt_describe(const struct recorded_event *event, struct buffer *out);
