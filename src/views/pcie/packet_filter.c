#include "views/pcie/packet_filter.h"

#include "base/text.h"
#include "formats/pcie/tlp_text.h"

static const struct {
	const char *name;
	unsigned kinds;
} kind_groups[] = {
	{ "memory", TLP_MEMORY }, { "atomic", TLP_ATOMIC },         { "io", TLP_IO },
	{ "config", TLP_CONFIG }, { "completion", TLP_COMPLETION }, { "message", TLP_MESSAGE },
	{ "posted", TLP_POSTED }, { "non-posted", TLP_NON_POSTED },
};

void packet_filter_deinit(struct packet_filter *filter)
{
	vector_deinit(&filter->devices);
	vector_deinit(&filter->addresses);
	vector_deinit(&filter->tags);
}

static bool parse_device(struct text text, struct range *ret)
{
	int64_t domain;
	unsigned id;

	if (!text_consume_device(&text, &domain, &id) || text.length)
		return false;
	*ret = (struct range){ id, id };
	return true;
}

// N, FIRST-LAST or FIRST+COUNT.
static bool parse_range(struct text text, unsigned base, struct range *ret)
{
	struct text first;
	uint64_t count;

	if (!memchr(text.data, '+', text.length))
		return text_consume_range(&text, base, ret) && !text.length;
	return text_split(&text, '+', &first) && text_to_unsigned(first, base, &ret->first) &&
	       text_to_unsigned(text, base, &count) && count &&
	       !__builtin_add_overflow(ret->first, count - 1, &ret->last);
}

static bool parse_tags(struct text text, struct range *ret)
{
	return parse_range(text, DECIMAL_OR_HEX, ret) && ret->last < BIT(TLP_TAG_BITS);
}

static bool parse_addresses(struct text text, struct range *ret)
{
	return parse_range(text, 16, ret);
}

static struct error *add_ranges(struct ranges *ranges, const char *list,
				bool (*parse)(struct text, struct range *), const char *expected)
{
	struct text rest = text_of(list), item = rest;

	do {
		struct range range;

		text_split(&rest, ',', &item);
		if (!parse(text_trim(item), &range))
			return error_usage("'%.*s' is not %s", TEXT_ARGUMENTS(item), expected);
		vector_push(ranges, range);
	} while (rest.length);
	return NULL;
}

struct error *packet_filter_add_devices(struct packet_filter *filter, const char *list)
{
	return add_ranges(&filter->devices, list, parse_device,
			  "a device; write it as lspci does, such as 01:00.0");
}

struct error *packet_filter_add_addresses(struct packet_filter *filter, const char *list)
{
	return add_ranges(&filter->addresses, list, parse_addresses,
			  "an address range; write ADDRESS, FIRST-LAST or FIRST+SIZE in hex");
}

struct error *packet_filter_add_tags(struct packet_filter *filter, const char *list)
{
	return add_ranges(&filter->tags, list, parse_tags,
			  "a tag; write a number from 0 to 1023, or FIRST-LAST");
}

static struct error *add_kind(struct packet_filter *filter, struct text typed)
{
	AUTO_BUFFER choices = { 0 };
	unsigned kinds = 0;

	for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++) {
		kinds |= text_equal_ignoring_case(typed, tlp_kind_name(kind)) ? TLP_ONLY(kind) : 0;
		buffer_printf(&choices, " %s", tlp_kind_name(kind).data);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(kind_groups); i++) {
		kinds |= text_equal_ignoring_case(typed, text_of(kind_groups[i].name))
				 ? kind_groups[i].kinds
				 : 0;
		buffer_printf(&choices, " %s", kind_groups[i].name);
	}
	if (!kinds)
		return error_usage("'%.*s' is not a kind of packet; choose from:%s",
				   TEXT_ARGUMENTS(typed), buffer_terminate(&choices));
	filter->kinds |= kinds;
	return NULL;
}

struct error *packet_filter_add_kinds(struct packet_filter *filter, const char *list)
{
	struct text rest = text_of(list), item = rest;

	do {
		text_split(&rest, ',', &item);
		TRY(add_kind(filter, text_trim(item)));
	} while (rest.length);
	return NULL;
}

static bool involves_device(const struct ranges *devices, const struct tlp *tlp)
{
	bool has_target = tlp_is(tlp, TLP_CONFIG) ||
			  (tlp_is(tlp, TLP_MESSAGE) && tlp_route(tlp) == TLP_ROUTE_BY_ID);

	return tlp->kind != TLP_INVALID &&
	       (ranges_contain(devices, tlp_sender(tlp)) ||
		ranges_contain(devices, tlp_requester(tlp)) ||
		(has_target && ranges_contain(devices, tlp_target(tlp))));
}

static bool touches_address(const struct ranges *addresses, const struct tlp *tlp)
{
	if (!tlp_is(tlp, TLP_ADDRESSED))
		return false;
	struct tlp_span span = tlp_span(tlp);
	uint64_t beyond_first = MAX(span.extent, 1) - 1;
	uint64_t last = span.start + MIN(beyond_first, UINT64_MAX - span.start);

	return ranges_overlap(addresses, (struct range){ span.start, last });
}

bool packet_filter_accepts_pair(const struct packet_filter *filter, const struct tlp *request,
				const struct tlp *completion, bool has_failed)
{
	if (filter->devices.count && !involves_device(&filter->devices, request) &&
	    !(completion && involves_device(&filter->devices, completion)))
		return false;
	if (filter->tags.count &&
	    (request->kind == TLP_INVALID || !ranges_contain(&filter->tags, tlp_tag(request))))
		return false;
	return (!filter->kinds || tlp_is(request, filter->kinds)) &&
	       (!filter->addresses.count || touches_address(&filter->addresses, request)) &&
	       (!filter->errors_only || has_failed);
}

bool packet_filter_accepts(const struct packet_filter *filter, struct tlp tlp)
{
	return packet_filter_accepts_pair(filter, &tlp, NULL,
					  filter->errors_only && tlp_problems(&tlp));
}
