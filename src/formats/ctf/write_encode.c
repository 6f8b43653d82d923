#include "formats/ctf/write_encode.h"

#include "base/text.h"
#include "unwind/stack.h"

// What encoding one event needs.
struct job {
	struct ctf_encoder *encoder;
	struct buffer *out;
	bool big_endian;
	struct worker *worker;
	const struct event *event;
	uint8_t empty_strings; // see struct layout_key
	struct sample sample;
	const uint8_t *origins[FROM_SAMPLE + 1]; // of steps
};

// ---- pieces

ALWAYS_INLINE void note_string(struct job *job, size_t length)
{
	job->empty_strings = (uint8_t)(job->empty_strings << 1 | !length);
}

static void encode_string(struct job *job, struct bytes bytes)
{
	struct buffer *out = job->out;
	struct text text = text_of_bytes(bytes);
	char *end = put_text(buffer_reserve(out, text.length + 1), text);

	*end = '\0';
	buffer_commit(out, end + 1);
	note_string(job, text.length);
}

// NULL if the address has no name.
static const struct frame *find_named_frame(struct job *job, uint64_t address)
{
	const struct trace *trace = job->event->cls->trace;

	if (trace == job->encoder->nameless_trace)
		return NULL;
	const struct frame *frame =
		resolve(job->worker->resolver, job->event->task, MODE_KERNEL, address);

	if (!frame->symbol && frame->module && !module_symbol_source(frame->module))
		job->encoder->nameless_trace = trace;
	return frame->symbol ? frame : NULL;
}

static void encode_code_name(struct job *job, uint64_t address)
{
	const struct frame *frame = find_named_frame(job, address);
	const struct source_line *line = frame ? resolve_line(job->worker->resolver, frame) : NULL;
	struct buffer *out = job->out;

	if (frame)
		buffer_text(out, frame->symbol->name.plain);
	if (line) {
		buffer_text(out, TEXT(" at "));
		buffer_text(out, text_base_name(line->file.plain));
		buffer_char(out, ':');
		buffer_unsigned(out, line->line);
	} else if (frame) {
		buffer_text(out, TEXT("+0x"));
		buffer_hex(out, frame->symbol_offset);
	} else {
		buffer_text(out, TEXT("0x"));
		buffer_hex(out, address);
	}
	buffer_char(out, '\0');
}

ALWAYS_INLINE void encode_words(struct job *job, struct words words, uint8_t width)
{
	uint8_t *to = buffer_extend(job->out, (size_t)words.count * width);

	if (words.count && words.width == width && words.big_endian == job->big_endian)
		memcpy(to, words.data, (size_t)words.count * width);
	else
		for (size_t i = 0; i < words.count; i++)
			store_uint(to + i * width, words_at(words, i), width, job->big_endian);
}

static void encode_sequence(struct job *job, struct words words, uint8_t width)
{
	buffer_uint(job->out, words.count, STORED_LENGTH_SIZE, job->big_endian);
	encode_words(job, words, width);
}

// A stack dump is not stored, so the callers that only it knows are.
static void encode_unwound_chain(struct job *job)
{
	static const struct stack_options options = { .max_depth = DEFAULT_MAX_STACK };
	struct stack stack = unwind(job->worker->unwinder, job->event, &options);
	uint64_t *chain = arena_take(&job->worker->scratch, 2 * stack.depth * sizeof(*chain));
	uint32_t count = 0;

	for (size_t i = 0; i < stack.depth; i++) {
		bool is_kernel = stack.entries[i].frame->is_kernel;

		if (!i || is_kernel != stack.entries[i - 1].frame->is_kernel)
			chain[count++] = is_kernel ? CHAIN_KERNEL : CHAIN_USER;
		chain[count++] = stack.entries[i].address;
	}
	encode_sequence(job, (struct words){ (const uint8_t *)chain, count, 8, HOST_BIG_ENDIAN },
			STORED_ADDRESS_SIZE);
}

// ---- by steps

// Most steps are too short to be worth a call.
ALWAYS_INLINE void copy_bytes(char *to, const uint8_t *from, size_t size)
{
	if (size >= 8 && size <= 16) {
		memcpy(to, from, 8);
		memcpy(to + size - 8, from + size - 8, 8);
	} else if (size == 4) {
		memcpy(to, from, 4);
	} else if (size) {
		memcpy(to, from, size);
	}
}

static void swap_integers(char *to, const uint8_t *from, size_t size, size_t width)
{
	for (size_t i = 0; i < size; i += width)
		store_uint(to + i, load_uint(from + i, width, true), width, false);
}

__attribute__((noinline)) static void run_varying_step(struct job *job,
						       const struct copy_step *step)
{
	const struct event *event = job->event;
	bool from_big_endian = event->cls->big_endian;

	if (step->kind == STEP_CHAIN) {
		if (event->cls->sample_parts & SAMPLE_STACK_USER)
			encode_unwound_chain(job);
		else
			encode_sequence(job, event->chain, STORED_ADDRESS_SIZE);
		return;
	}
	struct bytes bytes = field_bytes(step->field, event->payload, from_big_endian);

	if (step->kind == STEP_STRING)
		encode_string(job, bytes);
	else if (step->kind == STEP_CODE_NAME)
		encode_code_name(job, load_uint(bytes.data, bytes.size, from_big_endian));
	else
		encode_sequence(job,
				(struct words){ bytes.data, (uint32_t)(bytes.size / step->width),
						step->width, from_big_endian },
				step->width);
}

ALWAYS_INLINE void run_steps(struct job *job, const struct event_layout *layout)
{
	char *to = buffer_reserve(job->out, (size_t)layout->fixed_size);

	job->origins[FROM_PAYLOAD] = job->event->payload.data;
	job->origins[FROM_EVENT] = (const uint8_t *)job->event;
	if (layout->needs_sample)
		event_read_sample(job->event, &job->sample);
	for (const struct copy_step *step = layout->steps, *end = step + layout->step_count;
	     step < end; step++) {
		size_t size = step->size;

		if (step->kind > STEP_SHORT_STRING) {
			buffer_commit(job->out, to);
			run_varying_step(job, step);
			to = buffer_reserve(job->out, (size_t)layout->fixed_size);
			continue;
		}
		const uint8_t *from = job->origins[step->origin] + step->offset;

		if (step->kind == STEP_SWAP)
			swap_integers(to, from, size, step->width);
		else
			copy_bytes(to, from, size);
		if (step->kind == STEP_SHORT_STRING) {
			size = text_of_bytes((struct bytes){ from, size }).length;
			note_string(job, size);
			to[size++] = '\0';
		}
		to += size;
	}
	buffer_commit(job->out, to);
}

// ---- by values

static void encode_value(struct job *job, const struct stored_field *field,
			 const struct value *value);

static const struct value *item_of(const struct value *value, size_t index)
{
	static const struct value missing;

	if (index == WHOLE_VALUE)
		return value;
	return value->field && index < value->count ? &value->items[index] : &missing;
}

static uint64_t number_of(enum stored_aspect aspect, const struct value *value, size_t option_count)
{
	switch (aspect) {
	case ASPECT_LENGTH:
		return value->count;
	case ASPECT_PRESENCE:
		return value->field != NULL;
	case ASPECT_CHOICE:
		return item_of(value, 0)->field
			       ? (uint64_t)(value->items->field - value->field->children)
			       : option_count - 1;
	default:
		return value->number;
	}
}

static uint64_t bits_of_real(double real, size_t size)
{
	union {
		double real;
		uint64_t bits;
	} wide = { real };
	union {
		float real;
		uint32_t bits;
	} narrow = { (float)real };

	return size == sizeof(wide) ? wide.bits : narrow.bits;
}

static void encode_members(struct job *job, const struct stored_field *field, size_t first,
			   const struct value *value)
{
	for (size_t i = first; i < field->child_count; i++)
		encode_value(job, &field->children[i], item_of(value, field->children[i].item));
}

static void encode_value(struct job *job, const struct stored_field *field,
			 const struct value *value)
{
	switch (field->kind) {
	case STORED_INTEGER:
	case STORED_BOOLEAN:
		buffer_uint(job->out, number_of(field->aspect, value, field->label_count),
			    field->size, job->big_endian);
		break;
	case STORED_REAL:
		buffer_uint(job->out, bits_of_real(value->real, field->size), field->size,
			    job->big_endian);
		break;
	case STORED_STRING:
		if (field->aspect == ASPECT_CODE_NAME)
			encode_code_name(job, value->number);
		else
			encode_string(job, bytes_of_text(value_text(value)));
		break;
	case STORED_ARRAY:
		for (size_t i = 0; i < (field->selector ? value->count : field->length); i++)
			encode_value(job, field->children, item_of(value, i));
		break;
	case STORED_STRUCT:
		encode_members(job, field, 0, value);
		break;
	case STORED_VARIANT:
		encode_value(job,
			     &field->children[number_of(field->aspect, value, field->child_count)],
			     field->aspect == ASPECT_PRESENCE ? value : item_of(value, 0));
		break;
	}
}

// ---- choosing the layout

static struct bytes shapes_of_key(const struct layout_key *key)
{
	return (struct bytes){ key->shapes, key->shapes ? key->cls->field_count : 0 };
}

uint64_t layout_key_hash(const struct layout_key *key)
{
	return hash_combine(hash_bytes(shapes_of_key(key)),
			    (uint64_t)key->cls->index << 16 | (uint64_t)key->empty_strings << 8 |
				    key->has);
}

bool layout_has_key(const void *layout, const void *key)
{
	const struct layout_key *a = &((const struct event_layout *)layout)->key, *b = key;

	return a->cls == b->cls && a->has == b->has && a->empty_strings == b->empty_strings &&
	       !a->shapes == !b->shapes &&
	       (!a->shapes || !memcmp(a->shapes, b->shapes, a->cls->field_count));
}

static const uint8_t *shapes_of_values(const struct event_class *cls, const struct value *values,
				       struct arena *scratch)
{
	uint8_t *shapes = arena_take(scratch, cls->field_count), any = SHAPE_REGULAR;

	for (size_t i = 0; i < cls->field_count; i++) {
		const struct field *field = &cls->fields[i];
		bool is_short = field->kind == FIELD_ARRAY && values[i].count < field->length;

		shapes[i] = !values[i].field ? SHAPE_ABSENT
			    : is_short       ? SHAPE_SHORT
					     : SHAPE_REGULAR;
		any |= shapes[i];
	}
	return any == SHAPE_REGULAR ? NULL : shapes;
}

static struct event_layout *find_layout(struct ctf_encoder *encoder, struct layout_key key)
{
	uint64_t hash = layout_key_hash(&key);
	struct event_layout *layout = table_find(&encoder->layouts, hash, layout_has_key, &key);

	if (!layout) {
		layout = event_layout_create(key, encoder->big_endian, &encoder->arena);
		table_add(&encoder->layouts, hash, layout);
	}
	return layout;
}

// ---- events

__attribute__((noinline)) static struct event_layout *encode_decoded(struct job *job,
								     struct event_layout *layout)
{
	const struct event_class *cls = job->event->cls;
	struct arena *scratch = &job->worker->scratch;
	struct value fields = { .field = &(struct field){ .kind = FIELD_STRUCT },
				.items = event_values(job->event, scratch),
				.count = cls->field_count };
	const uint8_t *shapes = shapes_of_values(cls, fields.items, scratch);

	if (shapes)
		layout = find_layout(job->encoder,
				     (struct layout_key){ cls, layout->key.has, shapes, 0 });
	encode_members(job, &layout->context, 0, &fields);
	run_steps(job, layout);
	encode_members(job, &layout->payload, layout->stepped_count, &fields);
	arena_reset(scratch);
	return layout;
}

// `*usual` is the regular layout that the class used last, or NULL.
ALWAYS_INLINE struct event_layout *encode_sample(struct job *job, uint8_t has,
						 struct event_layout **usual)
{
	if (unlikely(!*usual || (*usual)->key.has != has))
		*usual = find_layout(job->encoder,
				     (struct layout_key){ .cls = job->event->cls, .has = has });
	struct event_layout *layout = *usual;

	job->empty_strings = 0;
	if (layout->needs_values || job->event->payload.size < layout->payload_size)
		layout = encode_decoded(job, layout);
	else
		run_steps(job, layout);
	if (unlikely(layout->key.empty_strings != job->empty_strings)) {
		struct layout_key key = layout->key;

		key.empty_strings = job->empty_strings;
		layout = find_layout(job->encoder, key);
		*usual = key.shapes ? *usual : layout;
	}
	return layout;
}

// Many classes are just a few integers of the payload. Encodes the group's events from `link` on
// while they have that layout, and returns the link to the first that has not.
static size_t encode_plain_events(struct ctf_encoder *encoder, const struct batch *batch,
				  struct event_layout *layout, uint8_t relevant_parts, size_t link)
{
	const struct copy_step step = layout->steps[0];
	char *start = buffer_reserve(&encoder->bytes, batch->count * step.size), *to = start;
	size_t offset = encoder->bytes.length;

	for (; link; link = encoder->next_in_group[link - 1], to += step.size) {
		const struct event *event = &batch->events[link - 1];

		if ((event->has & relevant_parts) != layout->key.has ||
		    event->payload.size < layout->payload_size)
			break;
		copy_bytes(to, event->payload.data + step.offset, step.size);
		encoder->events[link - 1] =
			(struct encoded_event){ layout, offset + (size_t)(to - start), step.size };
	}
	buffer_commit(&encoder->bytes, to);
	return link;
}

__attribute__((noinline)) static void encode_group(struct job *job, const struct batch *batch,
						   struct class_group *group)
{
	struct ctf_encoder *encoder = job->encoder;
	const struct event_class *cls = batch->events[group->first - 1].cls;
	bool is_sample = cls->kind == EVENT_SAMPLE;
	uint8_t relevant_parts = stored_header_parts(cls);
	struct event_layout *usual = group->layout;

	size_t link = group->first;

	if (usual && !usual->needs_values && usual->step_count == 1 &&
	    usual->steps->kind == STEP_COPY && usual->steps->origin == FROM_PAYLOAD)
		link = encode_plain_events(encoder, batch, usual, relevant_parts, link);
	for (; link; link = encoder->next_in_group[link - 1]) {
		struct encoded_event *encoded = &encoder->events[link - 1];

		job->event = &batch->events[link - 1];
		encoded->offset = encoder->bytes.length;
		encoded->layout =
			is_sample ? encode_sample(job, job->event->has & relevant_parts, &usual)
				  : NULL;
		encoded->size = encoder->bytes.length - encoded->offset;
	}
	*group = (struct class_group){ .layout = usual };
}

void ctf_encode_batch(struct ctf_encoder *encoder, struct worker *worker, const struct batch *batch)
{
	struct job job = { encoder, &encoder->bytes, encoder->big_endian, worker,
			   .origins[FROM_SAMPLE] = (const uint8_t *)&job.sample };
	uint32_t classes[BATCH_CAPACITY], *links = encoder->next_in_group;
	size_t class_count = 0;

	// In a pass of their own, the loads overlap.
	for (size_t i = 0; i < batch->count; i++)
		links[i] = batch->events[i].cls->index;
	for (uint32_t i = (uint32_t)batch->count; i--;) {
		struct class_group *group = likely(links[i] < encoder->groups.count)
						    ? &encoder->groups.items[links[i]]
						    : vector_slot(&encoder->groups, links[i]);

		if (unlikely(!group->first))
			classes[class_count++] = links[i];
		links[i] = group->first;
		group->first = i + 1;
	}
	encoder->bytes.length = 0;
	for (size_t i = 0; i < class_count; i++)
		encode_group(&job, batch, &encoder->groups.items[classes[i]]);
	buffer_reserve(&encoder->bytes, ENCODED_EVENT_SLACK);
}

void ctf_encoder_deinit(struct ctf_encoder *encoder)
{
	buffer_deinit(&encoder->bytes);
	table_deinit(&encoder->layouts);
	vector_deinit(&encoder->groups);
	arena_deinit(&encoder->arena);
}
