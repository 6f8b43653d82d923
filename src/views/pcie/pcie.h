// The views of a PTT trace. They read its pieces directly, which is far quicker than an event for
// each packet, and so need a session with one input and with AUX decoding left on.
#pragma once

#include "event/sink.h"
#include "views/pcie/device_names.h"
#include "views/pcie/packet_filter.h"
#include "views/pcie/ptt_clock.h"

// Must outlive the view.
struct pcie_options {
	const char *path; // of the input, for messages
	struct packet_filter filter;
	struct ptt_clock clock;
	struct device_names names;
	bool csv;
	uint32_t range_count; // how many of each device's busiest address ranges to show
};

struct sink *pcie_list_create(const struct pcie_options *options, struct output *output);
struct sink *pcie_transactions_create(const struct pcie_options *options, struct output *output);
struct sink *pcie_stats_create(const struct pcie_options *options, struct output *output);
