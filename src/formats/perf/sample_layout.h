// The layout of a sample's body, and of the trailer that other kernel records end with.
#pragma once

#include "event/sample.h"
#include "formats/perf/attr.h"

#define TRAILER_PARTS \
	(SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER)

// What of an attribute decides the layout. If any event of a group asks for branch counters, the
// samples of all have them.
struct sample_shape {
	uint64_t parts; // enum sample_part
	uint64_t read_format, branch_type, user_registers, interrupt_registers;
};

static inline struct sample_shape sample_shape_of(const struct perf_attr *attr)
{
	return (struct sample_shape){ attr->sample_type, attr->read_format,
				      attr->branch_sample_type, attr->sample_regs_user,
				      attr->sample_regs_intr };
}

// An unknown bit hides where everything else lies.
static inline bool sample_shape_is_known(const struct sample_shape *shape)
{
	return !(shape->parts & ~(uint64_t)SAMPLE_KNOWN_PARTS) &&
	       !(shape->parts & SAMPLE_READ && shape->read_format & ~(uint64_t)READ_KNOWN_PARTS);
}

static inline size_t parts_size(uint64_t parts)
{
	return 8 * (size_t)__builtin_popcountll(parts);
}

// One counter of a sample's `counters`, or of a READ record's.
struct counter {
	uint64_t value, time_enabled, time_running, id, lost;
};

static inline size_t counter_time_words(uint64_t read_format)
{
	return !!(read_format & READ_TIME_ENABLED) + (size_t) !!(read_format & READ_TIME_RUNNING);
}

static inline size_t counter_words(uint64_t read_format)
{
	return 1 + (size_t) !!(read_format & READ_ID) + (size_t) !!(read_format & READ_LOST);
}

// A group has the times and then each member's words. A lone counter has its value first.
static inline struct counter counter_at(struct words words, uint64_t read_format, size_t index)
{
	bool is_group = read_format & READ_GROUP;
	size_t times = counter_time_words(read_format), time = !is_group;
	size_t member = times + index * counter_words(read_format);
	struct counter counter = { .value = words_at(words, is_group ? member : 0) };

	if (read_format & READ_TIME_ENABLED)
		counter.time_enabled = words_at(words, time++);
	if (read_format & READ_TIME_RUNNING)
		counter.time_running = words_at(words, time);
	if (read_format & READ_ID)
		counter.id = words_at(words, ++member);
	if (read_format & READ_LOST)
		counter.lost = words_at(words, ++member);
	return counter;
}

// `count` items of `size` words, or a number too large to read if the product overflows.
ALWAYS_INLINE uint64_t words_in(uint64_t count, uint64_t size)
{
	return count > UINT16_MAX || size > UINT16_MAX ? UINT32_MAX : count * size;
}

ALWAYS_INLINE void counters_layout(struct codec *codec, uint64_t read_format, struct sample *sample)
{
	sample->counter_count =
		read_format & READ_GROUP ? codec_uint(codec, sample->counter_count, 8) : 1;
	codec_words(codec, &sample->counters,
		    counter_time_words(read_format) +
			    words_in(sample->counter_count, counter_words(read_format)),
		    8);
}

ALWAYS_INLINE void counted_words_layout(struct codec *codec, struct words *words)
{
	codec_words(codec, words, codec_uint(codec, words->count, 8), 8);
}

ALWAYS_INLINE void counted_bytes_layout(struct codec *codec, struct bytes *bytes,
					size_t count_width)
{
	codec_bytes(codec, bytes, codec_uint(codec, bytes->size, count_width));
}

ALWAYS_INLINE void branches_layout(struct codec *codec, uint64_t type, struct branch_stack *stack)
{
	uint64_t count = codec_uint(codec, branch_count(stack), 8);
	struct words *entries = &stack->entries;

	stack->is_call_stack = type & BRANCH_CALL_STACK;
	if (type & BRANCH_HARDWARE_INDEX)
		codec_u64(codec, &stack->hardware_index);
	if (codec->mode != CODEC_WRITE || entries->big_endian == codec->cursor.big_endian) {
		codec_words(codec, entries, words_in(count, 3), 8);
	} else {
		for (size_t i = 0; i < count * 3; i++) {
			uint64_t word = words_at(*entries, i);

			if (i % 3 == 2)
				word = bit_fields_mirror(word, branch_flag_widths, 64,
							 entries->big_endian);
			codec_u64(codec, &word);
		}
	}
	if (type & BRANCH_COUNTERS)
		codec_words(codec, &stack->counters, count, 8);
}

ALWAYS_INLINE void registers_layout(struct codec *codec, uint64_t mask, struct registers *registers)
{
	codec_u64(codec, &registers->abi);
	if (!registers->abi)
		return;
	registers->mask = mask;
	codec_words(codec, &registers->values, (uint64_t)__builtin_popcountll(mask), 8);
	if (!(registers->abi & REGISTERS_SIMD))
		return;
	codec_u64(codec, &registers->vector_count);
	codec_u64(codec, &registers->vector_words);
	codec_u64(codec, &registers->predicate_count);
	codec_u64(codec, &registers->predicate_words);
	codec_words(codec, &registers->simd_values,
		    words_in(registers->vector_count, registers->vector_words) +
			    words_in(registers->predicate_count, registers->predicate_words),
		    8);
}

ALWAYS_INLINE void stack_dump_layout(struct codec *codec, struct sample *sample)
{
	counted_bytes_layout(codec, &sample->stack, 8);
	if (!sample->stack.size)
		return;
	codec_u64(codec, &sample->stack_used);
	if (codec_reading(codec) && sample->stack_used > sample->stack.size)
		cursor_fail(&codec->cursor);
}

ALWAYS_INLINE void part_layout(struct codec *codec, uint64_t is_present, uint64_t *value)
{
	if (is_present)
		codec_u64(codec, value);
}

ALWAYS_INLINE void thread_and_time_layout(struct codec *codec, uint64_t parts,
					  struct sample *sample)
{
	if (parts & SAMPLE_TID) {
		codec_i32(codec, &sample->pid);
		codec_i32(codec, &sample->tid);
	}
	part_layout(codec, parts & SAMPLE_TIME, &sample->time);
}

ALWAYS_INLINE void id_and_cpu_layout(struct codec *codec, uint64_t parts, struct sample *sample)
{
	part_layout(codec, parts & SAMPLE_ID, &sample->id);
	part_layout(codec, parts & SAMPLE_STREAM_ID, &sample->stream_id);
	if (parts & SAMPLE_CPU) {
		codec_i32(codec, &sample->cpu);
		codec_pad(codec, 4);
	}
}

// Reading takes a zeroed sample, and leaves it pointing into the bytes that were read.
ALWAYS_INLINE void sample_layout(struct codec *codec, const struct sample_shape *shape,
				 struct sample *sample)
{
	uint64_t parts = shape->parts;

	part_layout(codec, parts & SAMPLE_IDENTIFIER, &sample->id);
	part_layout(codec, parts & SAMPLE_IP, &sample->ip);
	thread_and_time_layout(codec, parts, sample);
	part_layout(codec, parts & SAMPLE_ADDR, &sample->address);
	id_and_cpu_layout(codec, parts, sample);
	part_layout(codec, parts & SAMPLE_PERIOD, &sample->period);
	if (parts & SAMPLE_READ)
		counters_layout(codec, shape->read_format, sample);
	if (parts & SAMPLE_CALLCHAIN)
		counted_words_layout(codec, &sample->chain);
	if (parts & SAMPLE_RAW)
		counted_bytes_layout(codec, &sample->raw, 4);
	if (likely(!(parts & ~(uint64_t)((SAMPLE_BRANCH_STACK - 1) | SAMPLE_IDENTIFIER))))
		return;
	if (parts & SAMPLE_BRANCH_STACK)
		branches_layout(codec, shape->branch_type, &sample->branches);
	if (parts & SAMPLE_REGS_USER)
		registers_layout(codec, shape->user_registers, &sample->user_registers);
	if (parts & SAMPLE_STACK_USER)
		stack_dump_layout(codec, sample);
	part_layout(codec, parts & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT), &sample->weight);
	part_layout(codec, parts & SAMPLE_DATA_SRC, &sample->data_source);
	part_layout(codec, parts & SAMPLE_TRANSACTION, &sample->transaction);
	if (parts & SAMPLE_REGS_INTR)
		registers_layout(codec, shape->interrupt_registers, &sample->interrupt_registers);
	part_layout(codec, parts & SAMPLE_PHYS_ADDR, &sample->physical_address);
	part_layout(codec, parts & SAMPLE_CGROUP, &sample->cgroup);
	part_layout(codec, parts & SAMPLE_DATA_PAGE_SIZE, &sample->data_page_size);
	part_layout(codec, parts & SAMPLE_CODE_PAGE_SIZE, &sample->code_page_size);
	if (parts & SAMPLE_AUX)
		counted_bytes_layout(codec, &sample->aux, 8);
}

// Covers parts_size(parts & TRAILER_PARTS) bytes.
ALWAYS_INLINE void trailer_layout(struct codec *codec, uint64_t parts, struct sample *sample)
{
	thread_and_time_layout(codec, parts, sample);
	id_and_cpu_layout(codec, parts, sample);
	part_layout(codec, parts & SAMPLE_IDENTIFIER, &sample->id);
}

// Where one word lies, for the reader to look at before it knows the record's event: counted
// from the start of a sample's body, and back from the end of another record. Negative if absent.
struct word_place {
	int in_sample, from_end;
};

static inline struct word_place time_place(uint64_t parts)
{
	if (!(parts & SAMPLE_TIME))
		return (struct word_place){ -1, -1 };
	return (struct word_place){
		(int)parts_size(parts & (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID)),
		(int)parts_size(parts & TRAILER_PARTS & ~(uint64_t)SAMPLE_TID),
	};
}

static inline struct word_place id_place(uint64_t parts)
{
	if (parts & SAMPLE_IDENTIFIER)
		return (struct word_place){ 0, 8 };
	if (!(parts & SAMPLE_ID))
		return (struct word_place){ -1, -1 };
	return (struct word_place){
		(int)parts_size(parts & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR)),
		(int)parts_size(parts & (SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU)),
	};
}
