#include "base/input.h"
#include "testing.h"
#include "tracepoint/plan.h"
#include "tracepoint/tracing_data.h"

static const char format[] = "name: open\nID: 9\nformat:\n"
			     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			     "\tfield:char tag[1 + 1];\toffset:2;\tsize:2;\tsigned:1;\n"
			     "\tfield:long old_style;\toffset:4;\tsize:4;\n"
			     "\tfield:__data_loc u16[] list;\toffset:8;\tsize:4;\tsigned:0;\n"
			     "\tfield:struct odd thing;\toffset:12;\tsize:3;\tsigned:0;\n"
			     "\tfield:nonsense\n"
			     "\tfield:const char * name;\toffset:16;\tsize:4;\tsigned:1;\n"
			     "\nprint fmt: \"%ps\", REC->name\n";

static struct tracing_data *example(void)
{
	struct tracing_data *data = tracing_data_create(false, 4, 4096);

	data->kallsyms = TEXT("c0100000 T schedule\n");
	data->command_lines = TEXT("1 init\n");
	assert_non_null(tracing_data_add_format(data, TEXT("fs"), TEXT("name: close\nID: 8\n")));
	assert_non_null(
		tracing_data_add_format(data, TEXT("ftrace"), TEXT("name: print\nID: 5\n")));
	assert_non_null(tracing_data_add_format(data, TEXT("fs"), text_of(format)));
	return data;
}

TEST(fields_get_their_types_from_the_declarations)
{
	struct tracing_data *data = example();
	struct event_class cls = { 0 };

	assert_null(tracing_data_bind(data, 10, &cls));
	assert_string_equal(tracing_data_bind(data, 9, &cls), "fs:open");
	assert_int_equal(cls.field_count, 6);
	assert_true(cls.fields[0].is_context);
	assert_int_equal(cls.fields[1].kind, FIELD_STRING);
	assert_int_equal(cls.fields[2].kind, FIELD_SIGNED);
	assert_int_equal(cls.fields[3].placement, PLACED_DATA_LOC);
	assert_int_equal(cls.fields[3].children->size, 2);
	assert_int_equal(cls.fields[4].length, 3);
	assert_int_equal(cls.fields[5].kind, FIELD_UNSIGNED);
	assert_true(cls.fields[5].is_code_address);
	tracing_data_destroy(data);
}

TEST(a_payload_changes_byte_order_field_by_field)
{
	struct tracing_data *data = example();
	struct event_class cls = { 0 };
	uint8_t payload[] = "\x09\0"
			    "ab"
			    "\1\2\3\4"
			    "\x14\0\4\0"
			    "xyz_"
			    "\5\6\7\x08"
			    "ABCD";

	tracing_data_bind(data, 9, &cls);
	tracepoint_swap_payload(cls.tracepoint, payload, 24);
	assert_memory_equal(payload,
			    "\0\x09"
			    "ab"
			    "\4\3\2\1"
			    "\0\4\0\x14"
			    "xyz_"
			    "\x08\7\6\5"
			    "BADC",
			    24);
	tracing_data_destroy(data);
}

TEST(a_written_block_reads_back_and_each_cut_of_it_is_an_error)
{
	struct tracing_data *data = example(), *copy;
	AUTO_BUFFER block = { 0 };

	tracing_data_write(data, "0.6", true, &block);
	assert_ok(tracing_data_parse(buffer_as_bytes(&block), &copy));
	assert_true(copy->big_endian);
	assert_string_equal(tracing_data_bind(copy, 5, &(struct event_class){ 0 }), "ftrace:print");
	assert_string_equal(tracing_data_bind(copy, 9, &(struct event_class){ 0 }), "fs:open");
	assert_true(text_equal(copy->kallsyms, data->kallsyms));
	assert_true(text_equal(copy->command_lines, data->command_lines));
	tracing_data_destroy(copy);
	for (size_t size = 0; size < block.length; size++) {
		assert_error_says(
			tracing_data_parse(bytes_slice(buffer_as_bytes(&block), 0, size), &copy),
			"tracing data");
		tracing_data_destroy(copy);
	}
	tracing_data_destroy(data);
}

// A version 6 trace.dat starts with a block.
TEST(trace_cmds_block_is_written_back_byte_for_byte)
{
	AUTO_INPUT input = { 0 };
	AUTO_BUFFER block = { 0 };
	struct tracing_data *data;

	assert_ok(input_open_file(&input, TEST_DATA "/tracedat/armhf-marker.dat"));
	assert_ok(tracing_data_parse(input.content, &data));
	tracing_data_write(data, "6", false, &block);
	assert_in_range(block.length, 10000, input.content.size);
	assert_memory_equal(block.data, input.content.data, block.length);
	vector_each(tracepoint, &data->tracepoints) {
		tracing_data_bind(data, (*tracepoint)->id, &(struct event_class){ 0 });
		assert_non_null((*tracepoint)->plan->formatted.first);
	}
	tracing_data_destroy(data);
}

RUN_TESTS(cmocka_unit_test(fields_get_their_types_from_the_declarations),
	  cmocka_unit_test(a_payload_changes_byte_order_field_by_field),
	  cmocka_unit_test(a_written_block_reads_back_and_each_cut_of_it_is_an_error),
	  cmocka_unit_test(trace_cmds_block_is_written_back_byte_for_byte))
