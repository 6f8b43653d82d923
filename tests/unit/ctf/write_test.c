// Made-up classes are written in every version and byte order, and read back as JSON.
#include "formats/ctf/write.h"

#include <inttypes.h>

#include "formats/ctf/constants.h"
#include "pipeline/session.h"
#include "pipeline/workers.h"
#include "testing.h"
#include "views/json_value.h"

#define BYTES(literal) bytes_of_text(TEXT(literal))
#define CHILDREN(array) .children = (array), .child_count = ARRAY_LENGTH(array)

struct example {
	const char *name;
	struct event_class cls;
	struct bytes payloads[3];
	const char *expected;
};

static void write_events(const struct output *folder, const struct example *example,
			 struct ctf_write_options options)
{
	CLEANUP(catalog_deinit) struct catalog catalog = { 0 };
	struct trace *trace = trace_create(&catalog, "made", "made");
	struct sink *sink = ctf_writer_create(folder, &catalog, options);
	struct worker *worker = worker_create(0);
	AUTO_FREE struct batch *batch = NEW(struct batch);
	struct event_class cls = example->cls;

	trace->hostname = "a\"; }; \\";
	trace_add_property(trace, "struct", "\n");
	trace_add_class(trace, &cls, text_of(example->name));
	for (size_t i = 0; i < ARRAY_LENGTH(example->payloads) && example->payloads[i].data; i++) {
		struct event *event = batch_add(batch, &cls);

		event->has = HAS_TIME;
		event->time = 100 - i; // all but the first are late
		event->payload = example->payloads[i];
	}
	sink->process(sink, worker, batch);
	assert_ok(sink->commit(sink, worker, batch));
	assert_ok(sink->finish(sink, worker));
	sink->destroy(sink);
	worker_destroy(worker);
}

static void check_events(const char *path, const struct example *example)
{
	struct session_options options = { &(struct session_input){ .path = path },
					   .input_count = 1 };
	AUTO_SESSION *session = NULL;
	AUTO_FREE struct batch *batch = NEW(struct batch);
	AUTO_BUFFER text = { 0 };

	assert_ok(session_open(&options, &session));
	assert_string_equal(session_catalog(session)->traces.items[0]->hostname, "a\"; }; \\");
	do {
		assert_ok(session_read(session, KIND(EVENT_SAMPLE), batch));
		batch_each(event, batch) {
			assert_string_equal(event->cls->name.raw.data, example->name);
			buffer_printf(&text, "%" PRIu64 " ", event->time);
			json_print_members(&text, event_values(event, &batch->arena),
					   event->cls->field_count);
			buffer_char(&text, '\n');
		}
	} while (batch->count);
	arena_deinit(&batch->arena);
	for (size_t i = 0; i < text.length; i++)
		if (text.data[i] == '"')
			text.data[i] = '\'';
	assert_buffer_is(&text, example->expected);
}

static void expect_round_trip(struct example example)
{
	for (unsigned form = 0; form < (HAVE_JSON ? 4 : 2); form++) {
		AUTO_FREE char *path = format_string("/tmp/crosstrace-write-test-%d", getpid());
		AUTO_OUTPUT folder = { 0 };

		assert_ok(output_open_folder(&folder, path, false, CTF_METADATA_NAME));
		write_events(&folder, &example,
			     (struct ctf_write_options){ form / 2 + 1, form % 2 });
		check_events(folder.partial_path, &example);
	}
}

static const struct field half_word[] = { { .kind = FIELD_SIGNED, .bits = 16, .size = 2 } };

TEST(placed_fields_keep_their_values_however_short_the_payload)
{
	static const struct field fields[] = {
		{ "a", FIELD_SIGNED, 32, .size = 4 },
		{ "b", FIELD_STRING, .offset = 4, .size = 2 },
		{ "c", FIELD_ARRAY, CHILDREN(half_word), .length = 2, .offset = 6, .size = 4 },
		{ "d", FIELD_ARRAY, CHILDREN(half_word), .placement = PLACED_TRAILING,
		  .offset = 10 },
	};

	expect_round_trip((struct example){
		"placed",
		{ .fields = fields, .field_count = ARRAY_LENGTH(fields), .big_endian = true },
		{ BYTES("\xff\xff\xff\xfexy\1\0\xff\xff\0\7"), BYTES("\0\0\0\1x\0\0\2"),
		  BYTES("\1") },
		"98 {'b':'','c_size':0,'c':[],'d_size':0,'d':[]}\n"
		"99 {'a':1,'b':'x','c_size':1,'c':[2],'d_size':0,'d':[]}\n"
		"100 {'a':-2,'b':'xy','c':[256,-1],'d_size':1,'d':[7]}\n" });
}

TEST(names_cannot_break_the_metadata)
{
	static const struct label labels[] = { { "\"}\\", 0, 1 },
					       { "x", 2, 2 },
					       { "\"}\\", 3, 3 } };
	static const struct field fields[] = {
		{ "struct", FIELD_UNSIGNED, 8, .size = 1, .labels = labels, .label_count = 3 },
		{ "a; b", FIELD_UNSIGNED, 8, .size = 1 },
		{ "a__b", FIELD_UNSIGNED, 8, .size = 1 },
		{ "_c", FIELD_UNSIGNED, 8, .size = 1 },
		{ "9", FIELD_UNSIGNED, 8, .size = 1 },
		{ "", FIELD_UNSIGNED, 8, .size = 1 },
	};

	expect_round_trip((struct example){
		"\"; }; event { \\",
		{ .fields = fields, .field_count = ARRAY_LENGTH(fields) },
		{ BYTES("\3") },
		"100 {'struct':3,'a__b':3,'a__b_dupl_1':3,'_c':3,'9':3,'unnamed':3}\n" });
}

static const struct field list[] = { { "list", FIELD_ARRAY, CHILDREN(half_word) } };
static const struct field options[] = { { "real", FIELD_REAL, .bits = 32 },
					{ .name = "text", FIELD_STRING } };
static const struct field members[] = {
	{ "maybe", FIELD_SIGNED, 5, .is_optional = true },
	{ "either", FIELD_VARIANT, CHILDREN(options) },
};
static const struct field nested_fields[] = {
	{ "lists", FIELD_ARRAY, CHILDREN(list), .length = 1, .is_optional = true },
	{ "inner", FIELD_STRUCT, CHILDREN(members) },
};

static void decode_nested(const struct event *event, struct arena *scratch UNUSED,
			  struct value *values)
{
	static const struct value number = { half_word, .signed_number = -3 };
	static const struct value numbers = { list, .items = &number, .count = 1 };
	static const struct value real = { options, .real = 0.5 };
	static const struct value text = { options + 1, .characters = "a\0b", .count = 3 };
	static const struct value inner[][2] = {
		{ { members, .signed_number = -16 }, { members + 1, .items = &real, .count = 1 } },
		{ { 0 }, { members + 1, .items = &text, .count = 1 } },
		{ { 0 }, { .field = members + 1 } },
	};
	uint8_t which = event->payload.data[0];

	values[0] = (struct value){ which ? NULL : nested_fields, .items = &numbers, .count = 1 };
	values[1] = (struct value){ nested_fields + 1, .items = inner[which], .count = 2 };
}

TEST(nested_fields_get_selectors_and_absent_ones_are_left_out)
{
	expect_round_trip((struct example){
		"nested",
		{ .fields = nested_fields, .field_count = 2, .methods.decode = decode_nested },
		{ BYTES("\0"), BYTES("\1"), BYTES("\2") },
		"98 {'inner':{'maybe_tag':0,'maybe':{},'either_tag':2,'either':{}}}\n"
		"99 {'inner':{'maybe_tag':0,'maybe':{},'either_tag':1,'either':'a'}}\n"
		"100 {'lists':[{'value_size':1,'value':[-3]}],"
		"'inner':{'maybe_tag':1,'maybe':-16,'either_tag':0,'either':0.5}}\n" });
}

RUN_TESTS(cmocka_unit_test(placed_fields_keep_their_values_however_short_the_payload),
	  cmocka_unit_test(names_cannot_break_the_metadata),
	  cmocka_unit_test(nested_fields_get_selectors_and_absent_ones_are_left_out))
