#include "pipeline/time_ranges.h"

// "start,stop" in seconds, of which either may be left out
static bool parse_seconds(struct text text, struct range *ret)
{
	struct text start;

	*ret = (struct range){ 0, UINT64_MAX };
	if (!text_split(&text, ',', &start))
		return false;
	start = text_trim(start);
	text = text_trim(text);
	return (!start.length || text_to_nanoseconds(start, &ret->first)) &&
	       (!text.length || text_to_nanoseconds(text, &ret->last)) && ret->first <= ret->last;
}

static bool consume_percent(struct text *text, double *ret)
{
	struct text number;
	uint64_t billionths;

	if (!text_split(text, '%', &number) || !text_to_nanoseconds(number, &billionths))
		return false;
	*ret = (double)billionths / 1e11;
	return true;
}

// "10%-20%", or "10%/2" for the second tenth, or "10%" for the first
static bool parse_share(struct text text, struct range whole, struct range *ret)
{
	double start, end, length = (double)(whole.last - whole.first);
	uint64_t slice = 1;

	if (!consume_percent(&text, &start))
		return false;
	if (text_consume(&text, TEXT("-"))) {
		if (!consume_percent(&text, &end) || text.length)
			return false;
	} else {
		if (text.length &&
		    !(text_consume(&text, TEXT("/")) && text_to_unsigned(text, 10, &slice)))
			return false;
		end = start * (double)slice;
		start = end - start;
	}
	if (start < 0 || start > end || end > 1.000001)
		return false;
	ret->first = whole.first + (uint64_t)(length * start + 0.5);
	ret->last = end >= 1 ? whole.last : whole.first + (uint64_t)(length * end + 0.5) - 1;
	return true;
}

struct error *time_ranges_parse(const char *list, bool is_relative, const struct catalog *catalog,
				struct ranges *ranges)
{
	struct range whole = { UINT64_MAX, 0 }, range;
	bool in_percent = strchr(list, '%'), has_many = strchr(list, ',') != strrchr(list, ',');
	// Spaces part ranges of seconds only if there are several, so "3.5, 3.6" is one.
	char separator = (char)(in_percent ? ',' : has_many ? ' ' : '\0');

	vector_each(trace, &catalog->traces) {
		if ((in_percent || is_relative) && !(*trace)->last_time)
			return error_usage(
				"--time %s: the header of %s does not say when it starts and ends; "
				"give seconds on its own clock, which `crosstrace info` shows",
				list, (*trace)->path);
		whole = (struct range){ MIN(whole.first, (*trace)->first_time),
					MAX(whole.last, (*trace)->last_time) };
	}
	for (struct text rest = text_of(list), item; text_split(&rest, separator, &item);) {
		if (!item.length)
			continue;
		if (in_percent ? !parse_share(text_trim(item), whole, &range)
			       : (has_many && !memchr(item.data, ',', item.length)) ||
					 !parse_seconds(item, &range))
			return error_usage(
				"--time %s: expected START,STOP in seconds, such as 3.5,3.6, "
				"or a share such as 10%%-20%% or 10%%/2",
				list);
		if (is_relative && !in_percent)
			range = (struct range){
				whole.first + MIN(range.first, UINT64_MAX - whole.first),
				whole.first + MIN(range.last, UINT64_MAX - whole.first)
			};
		vector_push(ranges, range);
	}
	return NULL;
}
