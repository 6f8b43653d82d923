#include "base/ranges.h"

bool text_consume_range(struct text *text, unsigned base, struct range *ret)
{
	struct text rest = *text;

	if (!text_consume_unsigned(&rest, base, &ret->first))
		return false;
	ret->last = ret->first;
	if (text_consume(&rest, TEXT("-")) &&
	    (!text_consume_unsigned(&rest, base, &ret->last) || ret->last < ret->first))
		return false;
	*text = rest;
	return true;
}

bool text_next_range(struct text *list, struct range *ret)
{
	struct text rest = *list;

	if (!text_consume_range(&rest, 10, ret) || (rest.length && !text_consume(&rest, TEXT(","))))
		return false;
	*list = rest;
	return true;
}
