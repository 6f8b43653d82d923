// The output of `pcie stats`.
#pragma once

#include "views/pcie/pcie.h"
#include "views/pcie/traffic.h"

// What the unit was set to record, as comment lines.
void print_ptt_setup(struct buffer *out, const char *event_name, struct ptt_setup setup);
void print_traffic(struct buffer *out, const struct traffic *traffic,
		   const struct pcie_options *options);
// A row for each device and kind.
void print_traffic_csv(struct buffer *out, const struct traffic *traffic,
		       const struct pcie_options *options);
