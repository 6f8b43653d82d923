// Each operation is written once. `keep` is a constant, so the compiler makes two interpreters
// of them, and the one that scans has no trace of the values.
#include "formats/ctf/decoder.h"

#include "formats/ctf/bits.h"

// Elements that take no bits are not bounded by the size of the input, so each counts as many.
#define EMPTY_ELEMENT_WEIGHT 4096

static bool fail(struct ctf_decoder *decoder, enum ctf_fault fault, const char *field_name)
{
	decoder->fault = fault;
	decoder->faulty_field = field_name;
	return false;
}

ALWAYS_INLINE bool has_bits(const struct ctf_decoder *decoder, uint64_t bits)
{
	return likely(decoder->position <= decoder->end &&
		      bits <= decoder->end - decoder->position);
}

ALWAYS_INLINE struct bytes bytes_left(const struct ctf_decoder *decoder)
{
	return bytes_slice((struct bytes){ decoder->packet.data, (size_t)(decoder->end / 8) },
			   decoder->position / 8, SIZE_MAX);
}

ALWAYS_INLINE uint64_t length_of(const struct ctf_decoder *decoder, const struct ctf_step *step)
{
	return step->source ? decoder->slots[step->source] : step->length;
}

ALWAYS_INLINE void save(struct ctf_decoder *decoder, uint32_t slot, uint64_t number, unsigned bits)
{
	uint64_t *saved = &decoder->slots[slot];

	// A time stamp holds the clock's low bits, which have wrapped at most once since the last.
	*saved = slot == CTF_CLOCK ? *saved + low_bits(number - *saved, bits) : number;
}

ALWAYS_INLINE bool count_elements(struct ctf_decoder *decoder, uint64_t count,
				  const struct field *field)
{
	decoder->element_count += MIN(count, CTF_MAX_ELEMENTS + 1);
	return likely(decoder->element_count <= CTF_MAX_ELEMENTS) ||
	       fail(decoder, CTF_TOO_MANY_ELEMENTS, field->name);
}

// Gives a compound value room for its items.
ALWAYS_INLINE struct value *make_items(struct ctf_decoder *decoder, const struct field *field,
				       struct value *value, uint64_t count, bool keep)
{
	if (!keep)
		return NULL;
	struct value *items = arena_take(decoder->scratch, (size_t)count * sizeof(*items));

	*value = (struct value){ .field = field, .items = items, .count = (size_t)count };
	return items;
}

// An element has no name of its own, so a fault in one is laid on what holds it.
ALWAYS_INLINE bool read_within(struct ctf_decoder *decoder, const struct ctf_plan *plan,
			       const struct field *outer, size_t child, struct value *values,
			       bool keep)
{
	const struct field *fields = outer->children + child;

	if (likely(keep ? ctf_decode(decoder, plan, fields, values)
			: ctf_scan(decoder, plan, fields)))
		return true;
	return fail(decoder, decoder->fault,
		    *decoder->faulty_field ? decoder->faulty_field : outer->name);
}

ALWAYS_INLINE void load_value(struct bytes packet, uint64_t position,
			      const struct ctf_number *number, const struct field *field,
			      struct value *value)
{
	value->field = field;
	value->number = ctf_load(packet, position, number);
	if (unlikely(number->needs_conversion))
		ctf_convert(value);
}

static bool fail_in_run(struct ctf_decoder *decoder, const struct ctf_step *step,
			const struct field *fields)
{
	for (uint32_t i = 0; i < step->number_count; i++)
		if (!has_bits(decoder, step->numbers[i].offset + step->numbers[i].bits))
			return fail(decoder, CTF_OVERRUN, fields[step->member + i].name);
	return fail(decoder, CTF_OVERRUN, "");
}

ALWAYS_INLINE bool read_run(struct ctf_decoder *decoder, const struct ctf_step *step,
			    const struct field *fields, struct value *values, bool keep)
{
	struct bytes packet = decoder->packet;
	uint64_t start = decoder->position;

	if (!has_bits(decoder, step->length))
		return fail_in_run(decoder, step, fields);
	decoder->position += step->length;
	for (uint32_t i = 0; i < (keep ? step->link_count : step->saved_count); i++) {
		const struct ctf_number *number = &step->saved[i];

		save(decoder, number->slot, ctf_load(packet, start + number->offset, number),
		     number->bits);
	}
	if (!keep || !step->number_count)
		return true;
	const struct field *field = &fields[step->member];
	struct value *value = &values[step->member];

	for (const struct ctf_number *number = step->numbers, *end = number + step->number_count;
	     number < end; number++)
		load_value(packet, start + number->offset, number, field++, value++);
	return true;
}

ALWAYS_INLINE bool read_numbers(struct ctf_decoder *decoder, const struct ctf_step *step,
				const struct field *field, struct value *value, bool keep)
{
	uint64_t count = length_of(decoder, step), start = decoder->position;
	uint64_t bits =
		count ? (MIN(count, UINT32_MAX) - 1) * step->stride + step->numbers->bits : 0;

	if (!has_bits(decoder, bits))
		return fail(decoder, CTF_OVERRUN, field->name);
	if (!count_elements(decoder, count, field))
		return false;
	struct value *items = make_items(decoder, field, value, count, keep);

	if (!keep && step->role)
		decoder->spans[step->role] =
			bytes_slice(decoder->packet, start / 8, start % 8 ? 0 : bits / 8);
	for (size_t i = 0; keep && i < count; i++)
		load_value(decoder->packet, start + i * step->stride, step->numbers,
			   field->children, &items[i]);
	decoder->position += bits;
	return true;
}

// Whether the seven bits that go at `shift` add nothing beyond bit 63 but zeros or the sign.
static bool varint_fits(uint64_t number, unsigned group, size_t shift, bool is_signed)
{
	unsigned fill = is_signed && number >> 63 ? 0x7f : 0;

	return shift < 63 || (shift == 63 ? group >> 1 == fill >> 1 : group == fill);
}

ALWAYS_INLINE bool read_varint(struct ctf_decoder *decoder, const struct ctf_step *step,
			       const struct field *field, struct value *value, bool keep)
{
	struct bytes left = bytes_left(decoder);
	uint64_t number = 0;
	size_t size = 0;

	do {
		if (size == left.size)
			return fail(decoder, CTF_OVERRUN, field->name);
		unsigned group = left.data[size] & 0x7fU;

		number |= size < 10 ? (uint64_t)group << 7 * size : 0;
		if (!varint_fits(number, group, 7 * size, step->numbers->is_signed))
			return fail(decoder, CTF_WIDE_VARINT, field->name);
	} while (left.data[size++] & 0x80);
	unsigned bits = size < 10 ? 7 * (unsigned)size : 64;

	if (step->numbers->is_signed)
		number = (uint64_t)sign_extend(number, bits);
	for (uint32_t i = 0; i < (keep ? step->link_count : step->saved_count); i++)
		save(decoder, step->saved[i].slot, number, bits);
	if (keep)
		*value = (struct value){ .field = field, .number = number };
	decoder->position += 8 * (uint64_t)size;
	return true;
}

ALWAYS_INLINE bool read_text(struct ctf_decoder *decoder, const struct ctf_step *step,
			     const struct field *field, struct value *value, bool keep)
{
	struct bytes bytes = bytes_left(decoder);
	uint8_t unit_size = step->unit_size;
	bool is_terminated = step->operation == CTF_READ_STRING;
	uint64_t size = is_terminated ? (uint64_t)ctf_text_size(bytes, unit_size) + unit_size
				      : length_of(decoder, step);

	if (size > bytes.size || !has_bits(decoder, 0))
		return fail(decoder, CTF_OVERRUN, field->name);
	decoder->position += 8 * size;
	bytes.size = (size_t)size;
	if (!keep) {
		decoder->spans[step->role] = bytes;
		return true;
	}
	struct text text = { (const char *)bytes.data, is_terminated
							       ? bytes.size - unit_size
							       : ctf_text_size(bytes, unit_size) };

	if (unlikely(unit_size > 1))
		text = ctf_transcode((struct words){ bytes.data,
						     (uint32_t)(text.length / unit_size), unit_size,
						     step->big_endian },
				     decoder->scratch);
	*value = (struct value){ .field = field, .characters = text.data, .count = text.length };
	return true;
}

ALWAYS_INLINE bool read_array(struct ctf_decoder *decoder, const struct ctf_step *step,
			      const struct field *field, struct value *value, bool keep)
{
	uint64_t count = length_of(decoder, step);

	if (!count_elements(decoder, count, field))
		return false;
	struct value *items = make_items(decoder, field, value, count, keep);

	for (size_t i = 0; i < count; i++) {
		uint64_t start = decoder->position;

		if (!read_within(decoder, step->plans, field, 0, keep ? &items[i] : NULL, keep) ||
		    (decoder->position == start &&
		     !count_elements(decoder, EMPTY_ELEMENT_WEIGHT, field)))
			return false;
	}
	return has_bits(decoder, 0) || fail(decoder, CTF_OVERRUN, field->name);
}

ALWAYS_INLINE bool read_variant(struct ctf_decoder *decoder, const struct ctf_step *step,
				const struct field *field, struct value *value, bool keep)
{
	uint64_t selector = decoder->slots[step->source];

	for (size_t i = 0; i < step->choice_count; i++) {
		const struct ctf_choice *choice = &step->choices[i];

		if (selector - choice->first <= choice->last - choice->first)
			return read_within(decoder, &step->plans[choice->option], field,
					   choice->option,
					   make_items(decoder, field, value, 1, keep), keep);
	}
	make_items(decoder, field, value, 0, keep);
	decoder->faulty_selector = selector;
	return step->is_optional || fail(decoder, CTF_NO_OPTION, field->name);
}

ALWAYS_INLINE bool run_step(struct ctf_decoder *decoder, const struct ctf_step *step,
			    const struct field *fields, struct value *values, bool keep)
{
	decoder->position = align_up(decoder->position, step->alignment);
	if (likely(step->operation == CTF_READ_RUN))
		return read_run(decoder, step, fields, values, keep);
	const struct field *field = &fields[step->member];
	struct value *value = keep ? &values[step->member] : NULL;

	switch (step->operation) {
	case CTF_READ_NUMBERS:
		return read_numbers(decoder, step, field, value, keep);
	case CTF_READ_VARINT:
		return read_varint(decoder, step, field, value, keep);
	case CTF_READ_ARRAY:
		return read_array(decoder, step, field, value, keep);
	case CTF_READ_STRUCT:
		return read_within(decoder, step->plans, field, 0,
				   make_items(decoder, field, value, field->child_count, keep),
				   keep);
	case CTF_READ_VARIANT:
		return read_variant(decoder, step, field, value, keep);
	default:
		return read_text(decoder, step, field, value, keep);
	}
}

bool ctf_scan(struct ctf_decoder *decoder, const struct ctf_plan *plan, const struct field *fields)
{
	for (uint32_t i = 0; i < plan->step_count; i++)
		if (!run_step(decoder, &plan->steps[i], fields, NULL, false))
			return false;
	return true;
}

bool ctf_decode(struct ctf_decoder *decoder, const struct ctf_plan *plan,
		const struct field *fields, struct value *values)
{
	for (uint32_t i = 0; i < plan->step_count; i++)
		if (!run_step(decoder, &plan->steps[i], fields, values, true))
			return false;
	return true;
}
