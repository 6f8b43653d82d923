// Chooses packets by device, kind, address and tag. A zeroed filter accepts all.
#pragma once

#include "base/error.h"
#include "base/ranges.h"
#include "base/vector.h"
#include "formats/pcie/tlp.h"

struct packet_filter {
	struct ranges devices, addresses, tags; // an empty list accepts all
	unsigned kinds;                         // a set of enum tlp_kind; 0 for all
	bool errors_only;                       // each view decides what an error is
};

void packet_filter_deinit(struct packet_filter *filter);

// Each adds a list, separated by commas, of what the user typed.
struct error *packet_filter_add_devices(struct packet_filter *filter, const char *list);
struct error *packet_filter_add_kinds(struct packet_filter *filter, const char *list);
struct error *packet_filter_add_addresses(struct packet_filter *filter, const char *list);
struct error *packet_filter_add_tags(struct packet_filter *filter, const char *list);

static inline bool packet_filter_is_empty(const struct packet_filter *filter)
{
	return !filter->devices.count && !filter->addresses.count && !filter->tags.count &&
	       !filter->kinds && !filter->errors_only;
}

bool packet_filter_accepts(const struct packet_filter *filter, struct tlp tlp);
// For a request and its last completion, which is NULL if there is none.
bool packet_filter_accepts_pair(const struct packet_filter *filter, const struct tlp *request,
				const struct tlp *completion, bool has_failed);
