// Filters on the kinds of field that tracepoints lack. tests/cli/test_tracedat.py has the syntax.
#include <math.h>

#include "event/expression.h"
#include "testing.h"

static const struct label states[] = { { "RUNNING", 0, 0 }, { "BLOCKED", 1, 3 } };
static const struct field word = { .name = "", .kind = FIELD_UNSIGNED, .bits = 32 };
static const struct field members[] = {
	{ .name = "level", .kind = FIELD_SIGNED, .bits = 8 },
	{ .name = "name", .kind = FIELD_STRING },
};
static const struct field fields[] = {
	{ .name = "state", .kind = FIELD_UNSIGNED, .bits = 8, .labels = states, .label_count = 2 },
	{ .name = "ratio", .kind = FIELD_REAL },
	{ .name = "inner", .kind = FIELD_STRUCT, .children = members, .child_count = 2 },
	{ .name = "either", .kind = FIELD_VARIANT, .children = members, .child_count = 2 },
	{ .name = "mask", .kind = FIELD_ARRAY, .children = &word, .child_count = 1 },
	{ .name = "all_ones", .kind = FIELD_UNSIGNED, .bits = 32 },
	{ .name = "absent", .kind = FIELD_UNSIGNED, .bits = 32, .is_optional = true },
	{ .name = "undefined", .kind = FIELD_REAL },
};

static void decode(const struct event *event UNUSED, struct arena *scratch UNUSED,
		   struct value *values)
{
	static const struct value inner[] = { { &members[0], .signed_number = -3 },
					      { &members[1], .characters = "eth0", .count = 4 } };
	static const struct value words[] = { { &word, .number = 6 }, { &word, .number = 1 } };

	values[0] = (struct value){ &fields[0], .number = 2 };
	values[1] = (struct value){ &fields[1], .real = 0.5 };
	values[2] = (struct value){ &fields[2], .items = inner, .count = 2 };
	values[3] = (struct value){ &fields[3], .items = &inner[1], .count = 1 };
	values[4] = (struct value){ &fields[4], .items = words, .count = 2 };
	values[5] = (struct value){ &fields[5], .number = UINT32_MAX };
	values[6] = (struct value){ 0 };
	values[7] = (struct value){ &fields[7], .real = NAN };
}

static bool matches(const char *text)
{
	struct catalog catalog = { 0 };
	struct event_class *cls =
		trace_new_class(trace_create(&catalog, "a", "test"), EVENT_SAMPLE, "net:up");
	struct event event = { .cls = cls, .pid = 12, .has = HAS_PID };
	struct worker worker = { 0 };
	struct expression *expression = NULL;

	cls->fields = fields;
	cls->field_count = ARRAY_LENGTH(fields);
	cls->methods.decode = decode;
	assert_ok(expression_parse(text, &catalog, &expression));
	bool result = expression_matches(expression, &worker, &event);

	expression_destroy(expression);
	arena_deinit(&worker.scratch);
	catalog_deinit(&catalog);
	return result;
}

TEST(labels_reals_and_signs)
{
	assert_true(matches("state == BLOCKED && state == 2 && state != 'RUNNING' && state ~ B*"));
	assert_true(matches("ratio > 0.25 && ratio < 1 && state < 2.5"));
	assert_true(matches(
		"inner.level < 0 && inner.level >= -3 && inner.level < 0xffffffffffffffff"));
	assert_true(matches("all_ones == -1 && all_ones > -1 && all_ones == 4294967295"));
	assert_false(matches("ratio == 1 || inner.level > -3"));
	assert_true(matches("undefined != 1"));
	assert_false(matches("undefined == 1 || undefined <= 1 || undefined >= 1"));
}

TEST(members_options_and_elements)
{
	assert_true(
		matches("inner.name == eth0 && inner.name ~ 'eth[0-9]' && inner.name ~ '!lo*'"));
	assert_true(matches("either.name == eth0 && either == eth0"));
	assert_false(matches("either.level == 0 || either.level != 0"));
	assert_true(matches("mask == 6 && mask == CPUS{1-2,32} && mask & CPUS{32}"));
	assert_false(matches("mask == 7 || mask == CPUS{1-2} || mask & CPUS{0,3}"));
}

TEST(a_test_of_what_is_absent_is_false)
{
	assert_false(matches("absent == 0 || absent != 0 || cpu == 0 || cpu != 0"));
	assert_true(matches("!(absent == 0) && pid == 12"));
}

RUN_TESTS(cmocka_unit_test(labels_reals_and_signs), cmocka_unit_test(members_options_and_elements),
	  cmocka_unit_test(a_test_of_what_is_absent_is_false))
