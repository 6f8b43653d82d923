#include "event/event.h"

#include "base/text.h"

const struct value *event_values(const struct event *event, struct arena *scratch)
{
	const struct event_class *cls = event->cls;
	struct value *values = arena_take(scratch, cls->field_count * sizeof(*values));

	if (cls->methods.decode)
		cls->methods.decode(event, scratch, values);
	else
		fields_read(cls->fields, cls->field_count, event->payload, cls->big_endian, scratch,
			    values);
	return values;
}

void event_print(const struct event *event, const struct print_context *context, struct buffer *out)
{
	if (event->cls->methods.print)
		event->cls->methods.print(event, context, out);
	else
		values_print(out, event_values(event, context->scratch), event->cls->field_count);
}

void event_read_sample(const struct event *event, struct sample *ret)
{
	*ret = (struct sample){ 0 };
	if (event->cls->methods.read_sample)
		event->cls->methods.read_sample(event, ret);
}

int class_find_field(const struct event_class *cls, const char *name)
{
	// Backwards, so that an event's own field wins over a context of the same name.
	for (size_t i = cls->field_count; i--;)
		if (!strcmp(cls->fields[i].name, name))
			return (int)i;
	return -1;
}

struct text class_short_name(const struct event_class *cls)
{
	struct text rest = cls->name.raw, subsystem;

	if (cls->family != FAMILY_TRACE || !text_split(&rest, ':', &subsystem) || !rest.length)
		return cls->name.raw;
	return rest;
}
