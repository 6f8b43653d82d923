// `view`: one HTML file that holds a trace's summary, time line, profile and PCIe traffic, and the
// code in web/ that shows them.
#pragma once

#include "pipeline/filter.h"

// `filter` may be NULL. It takes the place of the session's, which would hide the switches that
// begin a chosen thread's runs.
struct sink *page_sink_create(const struct catalog *catalog, struct filter *filter,
			      struct output *output);
