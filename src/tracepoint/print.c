// Runs a plan on an event: the hot loop of `script` on tracepoints.
#include <ctype.h>

#include "tracepoint/plan.h"
#include "tracepoint/printk.h"

// Copies a string from an array of whole words. NULL unless it is all printable ASCII.
ALWAYS_INLINE char *put_short_string(char *to, const uint8_t *from, size_t size)
{
	for (size_t done = 0; done < size; done += 8) {
		uint64_t word = load_u64(from + done, false);
		// Borrows and carries go upwards, so the lowest byte that is marked is rightly so.
		uint64_t marks =
			(word | (word - EACH_BYTE(' ')) | (word + EACH_BYTE(1))) & EACH_BYTE(0x80);

		store_u64(to + done, word, false);
		if (marks) {
			size_t length = done + (size_t)__builtin_ctzll(marks) / 8;

			return from[length] ? NULL : to + length;
		}
	}
	return to + size;
}

// Bytes that may be a string, and are one if they are printable.
static void print_raw_array(const struct printing *printing, const struct field *field)
{
	struct bytes bytes = field_bytes(field, printing->payload, printing->big_endian);
	struct text text = text_of_bytes(bytes);
	bool is_string = field->kind == FIELD_STRING;

	if (!is_string && field->children->size == 1) {
		is_string = text.length;
		for (size_t i = 0; i < bytes.size; i++)
			is_string &= i < text.length ? isprint(bytes.data[i]) != 0 : !bytes.data[i];
	}
	if (is_string) {
		buffer_message(printing->out, text);
		return;
	}
	buffer_string(printing->out, "ARRAY[");
	print_hex_bytes(printing->out, bytes, TEXT(", "));
	buffer_char(printing->out, ']');
}

static void print_value(const struct step *step, const struct conversion *conversion,
			const struct printing *printing)
{
	size_t start = printing->out->length;

	switch (step->action) {
	case ACTION_NUMBER:
		print_number(printing, conversion, term_number(step->value, printing));
		break;
	case ACTION_MEMORY:
		print_memory(printing, conversion, term_memory(step->value, printing));
		break;
	case ACTION_PACKED:
		print_packed(printing, term_number(step->value, printing),
			     field_bytes(step->field, printing->payload, printing->big_endian));
		break;
	case ACTION_RAW_ARRAY:
		print_raw_array(printing, step->field);
		break;
	default:
		term_print(step->value, printing,
			   conversion->precision < 0 ? SIZE_MAX : (size_t)conversion->precision);
		if (conversion->width)
			pad_to_width(printing->out, start, conversion);
	}
}

static void run_slow_step(const struct step *step, const struct printing *printing)
{
	if (step->action == ACTION_UNKNOWN) {
		buffer_char(printing->out, '?');
	} else if (step->width || step->precision) {
		struct conversion conversion = step->conversion;

		if (step->width)
			conversion_set_width(&conversion,
					     (int32_t)term_number(step->width, printing));
		if (step->precision)
			conversion.precision = (int32_t)term_number(step->precision, printing);
		print_value(step, &conversion, printing);
	} else {
		print_value(step, &step->conversion, printing);
	}
}

static void run(const struct steps *steps, const struct event *event,
		const struct print_context *context, struct buffer *out)
{
	const struct event_class *cls = event->cls;
	const struct printing printing = { event->payload, cls->big_endian, cls->tracepoint->data,
					   event,          context,         out };

	if (unlikely(event->payload.size < steps->payload_size)) {
		values_print(out, event_values(event, context->scratch), cls->field_count);
		return;
	}
	char *to = buffer_reserve(out, steps->room), *end;

	for (const struct step *step = steps->first;; step++) {
		to = put_padded(to, step->literal);
		if (step->action == ACTION_SIMPLE_INTEGER) {
			to = put_simple_integer(to, &step->conversion,
						term_number(step->value, &printing));
		} else if (step->action == ACTION_END) {
			buffer_commit(out, to);
			return;
		} else if (step->action == ACTION_SHORT_STRING &&
			   (end = put_short_string(to,
						   event->payload.data + step->value->field->offset,
						   step->value->field->size))) {
			to = end;
		} else {
			buffer_commit(out, to);
			run_slow_step(step, &printing);
			to = buffer_reserve(out, steps->room);
		}
	}
}

void tracepoint_print(const struct event *event, const struct print_context *context,
		      struct buffer *out)
{
	const struct plan *plan = event->cls->tracepoint->plan;

	run(plan->formatted.first ? &plan->formatted : &plan->by_name, event, context, out);
}

void tracepoint_print_by_name(const struct event *event, const struct print_context *context,
			      struct buffer *out)
{
	run(&event->cls->tracepoint->plan->by_name, event, context, out);
}
