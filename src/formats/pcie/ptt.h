// HiSilicon PTT data within a perf recording: as TLP events, and as perf's dump.
#pragma once

#include "event/source.h"

// Takes over `inner`. If samples are wanted, each packet in its PTT data becomes a "pcie:tlp"
// event. These have no time, since the unit of PTT's Time field is not documented.
struct source *ptt_source_wrap(struct source *inner);

// Appends what `report -D` shows after an AUXTRACE record's own line: perf's rows of words, and
// each packet's meaning beneath them. False if the piece is not PTT. Any thread may call it.
bool ptt_dump_piece(const struct event *aux_event, struct buffer *out);
