// Synthesizes samples of every shape and parses them back, in buffers of exactly their size.
#include "formats/perf/write_record.h"
#include "testing.h"

#include "formats/perf/file.h"

#define SAMPLE_PART_COUNT 25
#define BRANCH_LAYOUT_BITS (BRANCH_CALL_STACK | BRANCH_HARDWARE_INDEX | BRANCH_COUNTERS)

struct maker {
	uint64_t seed;
	struct arena arena;
};

static struct bytes random_bytes(struct maker *maker, size_t size)
{
	uint8_t *bytes = arena_take(&maker->arena, size);

	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)random_next(&maker->seed);
	return (struct bytes){ bytes, size };
}

// In either order, whatever the output's will be.
static struct words random_words(struct maker *maker, size_t count)
{
	return (struct words){ random_bytes(maker, count * 8).data, (uint32_t)count, 8,
			       random_below(&maker->seed, 2) };
}

static size_t random_count(struct maker *maker, size_t bound)
{
	return (size_t)random_below(&maker->seed, bound);
}

static struct registers random_registers(struct maker *maker, uint64_t mask)
{
	static const uint64_t abis[] = { 0, REGISTERS_32_BIT, REGISTERS_64_BIT,
					 REGISTERS_64_BIT | REGISTERS_SIMD };
	struct registers registers = { .abi = abis[random_count(maker, ARRAY_LENGTH(abis))] };

	if (!registers.abi)
		return registers;
	registers.mask = mask;
	registers.values = random_words(maker, (size_t)__builtin_popcountll(mask));
	if (registers.abi & REGISTERS_SIMD) {
		registers.vector_count = random_count(maker, 5);
		registers.vector_words = random_count(maker, 5);
		registers.predicate_count = random_count(maker, 3);
		registers.predicate_words = random_count(maker, 3);
		registers.simd_values = random_words(
			maker, (size_t)(registers.vector_count * registers.vector_words +
					registers.predicate_count * registers.predicate_words));
	}
	return registers;
}

static void add_arrays(struct maker *maker, const struct sample_shape *shape, struct sample *sample)
{
	uint64_t parts = shape->parts, format = shape->read_format;

	if (parts & SAMPLE_READ) {
		sample->counter_count = format & READ_GROUP ? random_count(maker, 5) : 1;
		sample->counters = random_words(maker, counter_time_words(format) +
							       (size_t)sample->counter_count *
								       counter_words(format));
	}
	if (parts & SAMPLE_CALLCHAIN)
		sample->chain = random_words(maker, random_count(maker, 20));
	if (parts & SAMPLE_RAW)
		sample->raw = random_bytes(maker, 4 + 8 * random_count(maker, 9));
	if (parts & SAMPLE_BRANCH_STACK) {
		size_t count = random_count(maker, 9);

		sample->branches.entries = random_words(maker, 3 * count);
		sample->branches.counters =
			random_words(maker, shape->branch_type & BRANCH_COUNTERS ? count : 0);
		sample->branches.hardware_index =
			shape->branch_type & BRANCH_HARDWARE_INDEX ? random_next(&maker->seed) : 0;
	}
	if (parts & SAMPLE_REGS_USER)
		sample->user_registers = random_registers(maker, shape->user_registers);
	if (parts & SAMPLE_REGS_INTR)
		sample->interrupt_registers = random_registers(maker, shape->interrupt_registers);
	if (parts & SAMPLE_STACK_USER) {
		sample->stack = random_bytes(maker, 8 * random_count(maker, 9));
		sample->stack_used = random_count(maker, sample->stack.size + 1);
	}
	if (parts & SAMPLE_AUX)
		sample->aux = random_bytes(maker, 8 * random_count(maker, 9));
}

// The fields that are one number, and the parts that have each.
// clang-format off
#define NUMBERS(X) \
	X(ip, SAMPLE_IP) \
	X(pid, SAMPLE_TID) \
	X(tid, SAMPLE_TID) \
	X(time, SAMPLE_TIME) \
	X(address, SAMPLE_ADDR) \
	X(id, SAMPLE_ID | SAMPLE_IDENTIFIER) \
	X(stream_id, SAMPLE_STREAM_ID) \
	X(cpu, SAMPLE_CPU) \
	X(period, SAMPLE_PERIOD) \
	X(weight, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT) \
	X(data_source, SAMPLE_DATA_SRC) \
	X(transaction, SAMPLE_TRANSACTION) \
	X(physical_address, SAMPLE_PHYS_ADDR) \
	X(cgroup, SAMPLE_CGROUP) \
	X(data_page_size, SAMPLE_DATA_PAGE_SIZE) \
	X(code_page_size, SAMPLE_CODE_PAGE_SIZE)
// clang-format on

static struct sample random_sample(struct maker *maker, const struct sample_shape *shape)
{
	struct sample sample = { 0 };

#define FILL(field, part) \
	sample.field =    \
		shape->parts & (part) ? (__typeof__(sample.field))random_next(&maker->seed) : 0;
	NUMBERS(FILL)
	add_arrays(maker, shape, &sample);
	return sample;
}

static void assert_same_words(struct words a, struct words b)
{
	assert_int_equal(a.count, b.count);
	for (size_t i = 0; i < a.count; i++)
		assert_int_equal(words_at(a, i), words_at(b, i));
}

static void assert_same_bytes(struct bytes a, struct bytes b)
{
	assert_int_equal(a.size, b.size);
	if (a.size)
		assert_memory_equal(a.data, b.data, a.size);
}

static void assert_same_registers(const struct registers *a, const struct registers *b)
{
	assert_int_equal(a->abi, b->abi);
	assert_int_equal(a->mask, b->mask);
	assert_same_words(a->values, b->values);
	assert_int_equal(a->vector_count, b->vector_count);
	assert_int_equal(a->vector_words, b->vector_words);
	assert_int_equal(a->predicate_count, b->predicate_count);
	assert_int_equal(a->predicate_words, b->predicate_words);
	assert_same_words(a->simd_values, b->simd_values);
}

static void assert_same_branches(const struct branch_stack *a, const struct branch_stack *b)
{
	assert_int_equal(branch_count(a), branch_count(b));
	assert_int_equal(a->hardware_index, b->hardware_index);
	assert_same_words(a->counters, b->counters);
	for (size_t i = 0; i < branch_count(a); i++) {
		struct branch x = branch_at(a, i), y = branch_at(b, i);

		assert_true(x.from == y.from && x.to == y.to && x.cycles == y.cycles);
		assert_true(x.mispredicted == y.mispredicted && x.predicted == y.predicted);
		assert_true(x.in_transaction == y.in_transaction && x.aborted == y.aborted);
		assert_true(x.type == y.type && x.new_type == y.new_type);
		assert_true(x.speculation == y.speculation && x.privilege == y.privilege);
	}
}

static void assert_same_sample(const struct sample *a, const struct sample *b)
{
#define CHECK(field, part) assert_int_equal(a->field, b->field);
	NUMBERS(CHECK)
	assert_int_equal(a->counter_count, b->counter_count);
	assert_same_words(a->counters, b->counters);
	assert_same_words(a->chain, b->chain);
	assert_same_bytes(a->raw, b->raw);
	assert_same_branches(&a->branches, &b->branches);
	assert_same_registers(&a->user_registers, &b->user_registers);
	assert_same_registers(&a->interrupt_registers, &b->interrupt_registers);
	assert_same_bytes(a->stack, b->stack);
	assert_int_equal(a->stack_used, b->stack_used);
	assert_same_bytes(a->aux, b->aux);
}

// Encoding over two backgrounds shows that every byte is written; ASan, that no other is.
static void check_in_order(const struct sample_shape *shape, const struct sample *sample,
			   bool big_endian)
{
	size_t size = perf_sample_size(shape, sample);
	AUTO_FREE uint8_t *record = allocate(size, 1),
			  *again = memset(allocate(size, 1), 0xff, size);
	struct sample parsed = { 0 };

	perf_sample_encode(record, (uint16_t)size, big_endian, MISC_EXACT_IP, shape, sample);
	perf_sample_encode(again, (uint16_t)size, big_endian, MISC_EXACT_IP, shape, sample);
	assert_memory_equal(record, again, size);
	struct record_header header = record_header_at(record, big_endian);
	const struct perf_event event = { .shape = *shape };

	// It reads to the last byte: with one fewer, it fails.
	assert_true(perf_parse_sample(&event, record, size, big_endian, &parsed));
	if (size > RECORD_HEADER_SIZE)
		assert_false(perf_parse_sample(&event, record, size - 1, big_endian,
					       &(struct sample){ 0 }));
	assert_int_equal(size % 8, 0);
	assert_true(header.type == RECORD_SAMPLE && header.misc == MISC_EXACT_IP &&
		    header.size == size);
	assert_same_sample(sample, &parsed);
}

static void check(struct sample_shape shape, uint64_t seed)
{
	struct maker maker = { .seed = seed << 32 };
	struct sample sample = random_sample(&maker, &shape);

	check_in_order(&shape, &sample, false);
	check_in_order(&shape, &sample, true);
	arena_deinit(&maker.arena);
}

TEST(each_part_alone)
{
	for (unsigned bit = 0; bit < SAMPLE_PART_COUNT; bit++)
		for (uint64_t seed = 0; seed < 8; seed++)
			check((struct sample_shape){ .parts = BIT(bit),
						     .user_registers = 0x1ff,
						     .interrupt_registers = BIT(63) },
			      seed);
	assert_int_equal(BIT(SAMPLE_PART_COUNT) - 1, SAMPLE_KNOWN_PARTS);
}

TEST(all_parts_with_every_read_format)
{
	for (uint64_t format = 0; format <= READ_KNOWN_PARTS; format++)
		check((struct sample_shape){ SAMPLE_KNOWN_PARTS, format, BRANCH_LAYOUT_BITS,
					     UINT64_MAX, UINT64_MAX },
		      format);
}

TEST(seeded_combinations)
{
	for (uint64_t seed = 0, round = 0; round < 5000; round++) {
		struct sample_shape shape = { .parts = random_next(&seed) & SAMPLE_KNOWN_PARTS };

		shape.read_format = random_next(&seed) & READ_KNOWN_PARTS;
		shape.branch_type = random_next(&seed) & BRANCH_LAYOUT_BITS;
		shape.user_registers = random_next(&seed);
		shape.interrupt_registers = random_next(&seed) >> round % 64;
		check(shape, round);
	}
}

// Spelled out from the kernel's header, since a round trip shares the layout's own mistakes.
TEST(bytes_of_a_big_endian_sample)
{
	static const uint64_t entry[] = { 0x10, 0x20,
					  1 | 0x1234 << 4 }; // mispredicted, 0x1234 cycles
	uint8_t little[sizeof(entry)];
	struct sample sample = { .id = 7,
				 .pid = 1,
				 .tid = 2,
				 .cpu = 3,
				 .raw = bytes_of_text(TEXT("abcd")),
				 .branches.entries = { little, 3, 8, false } };
	struct sample_shape shape = { .parts = SAMPLE_IDENTIFIER | SAMPLE_TID | SAMPLE_CPU |
					       SAMPLE_RAW | SAMPLE_BRANCH_STACK };
	AUTO_BUFFER record = { 0 }, hex = { 0 };

	for (size_t i = 0; i < 3; i++)
		store_u64(little + 8 * i, entry[i], false);
	assert_ok(perf_sample_append(&record, true, 2, &shape, &sample));
	buffer_hex_bytes(&hex, buffer_as_bytes(&record));
	assert_buffer_is(&hex, "0000000900020048" // header
			       "0000000000000007" // identifier
			       "0000000100000002" // pid, tid
			       "0000000300000000" // CPU
			       "0000000461626364" // raw
			       "0000000000000001" // one branch
			       "0000000000000010" // from
			       "0000000000000020" // to
			       "8123400000000000");
}

TEST(a_sample_too_large_for_its_header_is_an_error)
{
	static const uint8_t stack[RECORD_MAX_SIZE];
	const size_t largest = 65528, overhead = RECORD_HEADER_SIZE + 16;
	struct sample_shape shape = { .parts = SAMPLE_STACK_USER };
	AUTO_BUFFER out = { 0 };

	assert_ok(perf_sample_append(&out, false, 0, &shape,
				     &(struct sample){ .stack = { stack, largest - overhead } }));
	assert_error_says(
		perf_sample_append(&out, false, 0, &shape,
				   &(struct sample){ .stack = { stack, largest - overhead + 8 } }),
		"SAMPLE record of 65536 bytes is over perf.data's limit of 65535");
	assert_int_equal(out.length, largest);
}

RUN_TESTS(cmocka_unit_test(each_part_alone), cmocka_unit_test(all_parts_with_every_read_format),
	  cmocka_unit_test(seeded_combinations), cmocka_unit_test(bytes_of_a_big_endian_sample),
	  cmocka_unit_test(a_sample_too_large_for_its_header_is_an_error))
