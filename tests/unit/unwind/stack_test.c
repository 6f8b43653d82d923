#include "unwind/stack.h"

#include "testing.h"

#define WORDS(...) words_of((const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))
#define NO_WORDS ((struct words){ 0 })
#define SAMPLED_ADDRESS 0x99

static struct words words_of(const uint64_t *values, size_t size)
{
	return (struct words){ (const uint8_t *)values, (uint32_t)(size / 8), 8, HOST_BIG_ENDIAN };
}

static void read_open_calls(const struct event *event, struct sample *ret)
{
	ret->branches = (struct branch_stack){ *(const struct words *)event->record,
					       .is_call_stack = true };
}

// `expected` has the addresses in hex, with a k before those of the kernel.
static void assert_stack(struct words chain, struct words open_calls, uint32_t max_depth,
			 const char *expected)
{
	struct trace trace = { .arch = arch_by_name(TEXT("x86_64")) };
	struct event_class cls = { .methods.read_sample = read_open_calls,
				   .sample_parts = SAMPLE_BRANCH_STACK,
				   .trace = &trace };
	struct event event = { &cls,
			       &(struct task){ 0 },
			       .ip = SAMPLED_ADDRESS,
			       .has = HAS_IP | (chain.data ? HAS_CHAIN : 0),
			       .mode = MODE_USER,
			       .chain = chain,
			       .record = &open_calls };
	struct resolver *resolver = resolver_create();
	struct unwinder *unwinder = unwinder_create(resolver);
	struct stack stack =
		unwind(unwinder, &event, &(struct stack_options){ .max_depth = max_depth });
	AUTO_BUFFER text = { 0 };

	for (size_t i = 0; i < stack.depth; i++) {
		buffer_string(&text, i ? " " : "");
		buffer_string(&text, stack.entries[i].frame->is_kernel ? "k" : "");
		buffer_hex(&text, stack.entries[i].address);
	}
	assert_buffer_is(&text, expected);
	unwinder_destroy(unwinder);
	resolver_destroy(resolver);
}

TEST(markers_say_where_addresses_belong_and_do_not_count)
{
	assert_stack(WORDS(CHAIN_KERNEL, 1, 2, CHAIN_USER, 3, 4), NO_WORDS, 9, "k1 k2 3 4");
	assert_stack(WORDS(CHAIN_KERNEL, 1, 2, CHAIN_USER, 3, 4), NO_WORDS, 3, "k1 k2 3");
}

TEST(the_cookie_of_a_deferred_chain_is_no_frame)
{
	assert_stack(WORDS(CHAIN_KERNEL, 1, CHAIN_USER_DEFERRED, 7), NO_WORDS, 9, "k1");
}

TEST(a_sample_without_a_chain_is_its_own_stack)
{
	assert_stack(NO_WORDS, NO_WORDS, 9, "99");
}

TEST(open_calls_take_the_place_of_the_user_part)
{
	assert_stack(WORDS(CHAIN_KERNEL, 1, CHAIN_USER, 2), WORDS(0xb1, 0xa0, 0, 0xc1, 0xb0, 0), 9,
		     "k1 a0 b1 c1");
	assert_stack(WORDS(CHAIN_KERNEL, 1), WORDS(0xb1, 0xa0, 0), 9, "k1");
}

// perf reads past the end of an empty record of calls, and shows what it finds there as a frame.
TEST(without_open_calls_the_user_part_stays)
{
	assert_stack(WORDS(CHAIN_KERNEL, 1, CHAIN_USER, 2), NO_WORDS, 9, "k1 2");
}

RUN_TESTS(cmocka_unit_test(markers_say_where_addresses_belong_and_do_not_count),
	  cmocka_unit_test(the_cookie_of_a_deferred_chain_is_no_frame),
	  cmocka_unit_test(a_sample_without_a_chain_is_its_own_stack),
	  cmocka_unit_test(open_calls_take_the_place_of_the_user_part),
	  cmocka_unit_test(without_open_calls_the_user_part_stays))
