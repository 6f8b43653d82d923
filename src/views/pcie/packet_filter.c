#include "views/pcie/packet_filter.h"

#include <strings.h>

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

static bool parse_device(struct text text, struct number_range *ret)
{
	int64_t domain;
	unsigned id;

	if (!text_consume_device(&text, &domain, &id) || text.length)
		return false;
	*ret = (struct number_range){ id, id };
	return true;
}

// Decimal even after a zero, unless it starts with 0x.
static bool consume_tag(struct text *text, uint64_t *ret)
{
	bool is_hex = text->length > 1 && (text->data[1] | 0x20) == 'x';

	return text_consume_unsigned(text, is_hex ? 16 : 10, ret) && *ret < BIT(TLP_TAG_BITS);
}

static bool consume_address(struct text *text, uint64_t *ret)
{
	return text_consume_unsigned(text, 16, ret);
}

// N, FIRST-LAST or FIRST+COUNT.
static bool parse_range(struct text text, bool (*consume)(struct text *, uint64_t *),
			struct number_range *ret)
{
	if (!consume(&text, &ret->first))
		return false;
	ret->last = ret->first;
	bool is_count = text_consume(&text, TEXT("+"));

	if ((is_count || text_consume(&text, TEXT("-"))) && !consume(&text, &ret->last))
		return false;
	if (is_count &&
	    (!ret->last || __builtin_add_overflow(ret->first, ret->last - 1, &ret->last)))
		return false;
	return !text.length && ret->first <= ret->last;
}

static bool parse_tags(struct text text, struct number_range *ret)
{
	return parse_range(text, consume_tag, ret);
}

static bool parse_addresses(struct text text, struct number_range *ret)
{
	return parse_range(text, consume_address, ret);
}

static struct error *add_ranges(struct number_ranges *ranges, const char *list,
				bool (*parse)(struct text, struct number_range *),
				const char *expected)
{
	struct text rest = text_of(list), item = rest;

	do {
		struct number_range range;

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

static bool is_named(struct text typed, struct text name)
{
	return typed.length == name.length && !strncasecmp(typed.data, name.data, name.length);
}

static struct error *add_kind(struct packet_filter *filter, struct text typed)
{
	AUTO_BUFFER choices = { 0 };
	unsigned kinds = 0;

	for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++) {
		kinds |= is_named(typed, tlp_kind_name(kind)) ? TLP_ONLY(kind) : 0;
		buffer_printf(&choices, " %s", tlp_kind_name(kind).data);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(kind_groups); i++) {
		kinds |= is_named(typed, text_of(kind_groups[i].name)) ? kind_groups[i].kinds : 0;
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

static bool overlaps(const struct number_ranges *ranges, uint64_t first, uint64_t last)
{
	vector_each(range, ranges)
		if (first <= range->last && range->first <= last)
			return true;
	return false;
}

static bool contains(const struct number_ranges *ranges, uint64_t number)
{
	return overlaps(ranges, number, number);
}

static bool involves_device(const struct number_ranges *devices, const struct tlp *tlp)
{
	bool has_target = tlp_is(tlp, TLP_CONFIG) ||
			  (tlp_is(tlp, TLP_MESSAGE) && tlp_route(tlp) == TLP_ROUTE_BY_ID);

	return tlp->kind != TLP_INVALID &&
	       (contains(devices, tlp_sender(tlp)) || contains(devices, tlp_requester(tlp)) ||
		(has_target && contains(devices, tlp_target(tlp))));
}

static bool touches_address(const struct number_ranges *addresses, const struct tlp *tlp)
{
	if (!tlp_is(tlp, TLP_ADDRESSED))
		return false;
	struct tlp_span span = tlp_span(tlp);
	uint64_t beyond_first = MAX(span.extent, 1) - 1;

	return overlaps(addresses, span.start,
			span.start + MIN(beyond_first, UINT64_MAX - span.start));
}

bool packet_filter_accepts_pair(const struct packet_filter *filter, const struct tlp *request,
				const struct tlp *completion, bool has_failed)
{
	if (filter->devices.count && !involves_device(&filter->devices, request) &&
	    !(completion && involves_device(&filter->devices, completion)))
		return false;
	if (filter->tags.count &&
	    (request->kind == TLP_INVALID || !contains(&filter->tags, tlp_tag(request))))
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
