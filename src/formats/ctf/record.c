// The workers' half of reading: an event's values, on demand.
#include "formats/ctf/record.h"

#include "formats/ctf/layout.h"

static void decode(const struct event *event, struct arena *scratch, struct value *values)
{
	const struct ctf_event_layout *layout =
		CONTAINER_OF(event->cls, struct ctf_event_layout, cls);
	const struct ctf_record *record = event->record;
	const struct field *fields = event->cls->fields;
	uint64_t slots[CTF_MAX_SLOTS];
	struct ctf_decoder decoder = { .packet = record->packet->bytes,
				       .position = record->position,
				       .end = record->packet->end,
				       .slots = slots,
				       .scratch = scratch };
	size_t done = layout->stream->shown_count;

	for (size_t i = 0; i < done; i++) {
		values[i] = record->packet->context[i];
		values[i].field = &fields[i];
	}
	if (layout->reads_outer_slots)
		memcpy(&slots[CTF_TRACE_SLOTS], record->outer_slots, CTF_OUTER_SLOTS_SIZE);
	// The scan has been over these bits, so this fails only if the file has changed since.
	for (size_t i = 0; i < layout->plan_count; done += layout->plans[i++]->member_count)
		if (!ctf_decode(&decoder, layout->plans[i], fields + done, values + done))
			break;
	for (; done < event->cls->field_count; done++)
		values[done].field = NULL;
}

static uint64_t read_cycles(const struct event *event)
{
	return ((const struct ctf_record *)event->record)->cycles;
}

const struct class_methods ctf_class_methods = { .decode = decode, .read_cycles = read_cycles };
