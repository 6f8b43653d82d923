// A tracepoint's print format, run on the input itself as the payload.
#include "tracepoint/plan.h"
#include "tracepoint/tracing_data.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tracing_data *tracing = tracing_data_create(size & 1, size & 2 ? 4 : 8, 4096);
	struct event_class cls = { 0 };
	struct event event = { .cls = &cls, .payload = { data, size } };
	AUTO_BUFFER format = { 0 };
	AUTO_BUFFER out = { 0 };
	AUTO_ARENA scratch = { 0 };

	buffer_string(&format, "name: a\nID: 1\n"
			       "\tfield:int i;\toffset:0;\tsize:4;\tsigned:1;\n"
			       "\tfield:__data_loc u16[] d;\toffset:4;\tsize:4;\tsigned:0;\n"
			       "\tfield:char s[16];\toffset:8;\tsize:16;\tsigned:0;\n");
	buffer_bytes(&format, event.payload);
	tracing_data_add_format(tracing, TEXT("b"), buffer_as_text(&format));
	tracing_data_bind(tracing, 1, &cls);
	tracepoint_print(&event, &(struct print_context){ .scratch = &scratch }, &out);
	tracepoint_print_by_name(&event, &(struct print_context){ .scratch = &scratch }, &out);
	tracing_data_destroy(tracing);
	return 0;
}
