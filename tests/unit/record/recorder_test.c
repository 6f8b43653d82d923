// A whole recording of a simulated machine with a PTT device, read back as any other file is.
#include "record/recorder.h"
#include "testing.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "formats/perf/file.h"
#include "formats/perf/write_record.h"
#include "pipeline/session.h"
#include "simulated_host.h"

#define PTT_TYPE 25
#define PTT_EVENT "hisi_ptt0_2/filter=0x80001,type=1,direction=2,format=1/"
#define TRACE_SIZE 96
#define LOST_COUNT 5

static const char machine[] = PLAIN_FILES PTT_PMU(
	"hisi_ptt0_2",
	"25") "/proc/kallsyms ffff800008000000 T _text|ffff800008010000 T _stext|ffff800008c00000 T _etext\n"
	      "/proc/modules b 8192 0 - Live 0xffff800001002000|a 12288 1 b, Live 0xffff800001000000 (O)\n"
	      "/proc/70/status Name:\tdaemon|Tgid:\t70|PPid:\t1\n"
	      "/proc/70/task/70/comm daemon\n"
	      "/proc/70/task/71/comm a-name-longer-than-15\n"
	      "/proc/70/maps 1000-3000 r-xp 00004000 fe:01 12   /opt/my daemon|3000-4000 rw-p 00000000 00:00 0|"
	      "5000-6000 rwxp 00000000 00:00 0 \n";

// Both areas are a page long, and their content starts just before the edge.
static void fill_area(int descriptor, size_t page, uint64_t head, struct bytes content)
{
	size_t page_size = (size_t)getpagesize();

	for (size_t i = 0; i < content.size; i++)
		assert_int_equal(pwrite(descriptor, &content.data[i], 1,
					(off_t)(page * page_size + (head + i) % page_size)),
				 1);
}

static uint64_t first_position(void)
{
	return 3 * (uint64_t)getpagesize() - 16;
}

static void fill_ring(int descriptor, const struct perf_attr *attr)
{
	struct perf_record gap = {
		RECORD_AUX, .body.aux = { first_position(), TRACE_SIZE, PERF_AUX_FLAG_TRUNCATED },
		.trailer_parts = attr->sample_type, .trailer.time = 1000
	};
	struct perf_record loss = gap;
	struct perf_event_mmap_page control = { .data_tail = first_position(),
						.aux_tail = first_position() };
	AUTO_BUFFER records = { 0 };
	uint8_t trace[TRACE_SIZE];

	loss.type = RECORD_LOST;
	loss.body.lost.count = LOST_COUNT;
	assert_ok(perf_record_append(&records, HOST_BIG_ENDIAN, &gap));
	assert_ok(perf_record_append(&records, HOST_BIG_ENDIAN, &loss));
	for (size_t i = 0; i < sizeof(trace); i++)
		trace[i] = (uint8_t)i;
	control.data_head = control.data_tail + records.length;
	control.aux_head = control.aux_tail + sizeof(trace);
	fill_area(descriptor, 0, 0, (struct bytes){ (uint8_t *)&control, sizeof(control) });
	fill_area(descriptor, 1, control.data_tail, buffer_as_bytes(&records));
	fill_area(descriptor, 2, control.aux_tail, (struct bytes){ trace, sizeof(trace) });
}

// A file in memory can be mapped as an event can.
static int open_simulated(void *context UNUSED, const struct perf_attr *attr, int tid, int cpu,
			  int leader UNUSED)
{
	int descriptor = memfd_create("event", MFD_CLOEXEC);

	assert_int_equal(ftruncate(descriptor, 3 * (off_t)getpagesize()), 0);
	if (attr->type == PTT_TYPE) {
		assert_true(tid == -1 && cpu == 2);
		fill_ring(descriptor, attr);
	}
	return descriptor;
}

static int control_simulated(void *context UNUSED, int descriptor, unsigned long request,
			     uintptr_t argument)
{
	if (request == PERF_EVENT_IOC_ID)
		*(uint64_t *)argument = (uint64_t)descriptor; // NOLINT(performance-no-int-to-ptr)
	return 0;
}

static void keep_message(void *context, const char *message)
{
	buffer_printf(context, "%s\n", message);
}

static struct error *record_to(struct host *host, const char *path, const char *list, bool all_cpus,
			       struct buffer *messages)
{
	struct record_options options = {
		.events = { &(struct event_request){ .list = list }, 1, 1 },
		.command = (char *[]){ "true", NULL },
		.all_cpus = all_cpus,
		.ring_size = (size_t)getpagesize(),
		.aux_size = (size_t)getpagesize(),
		.output_path = path,
		.root = host->root,
		.kernel = &(struct kernel_calls){ open_simulated, control_simulated, NULL },
		.diagnostics =
			&(struct diagnostics){ .listener = keep_message, .context = messages },
	};
	int status;

	return record(&options, &status);
}

static void describe(const struct event *event, struct buffer *out)
{
	if (event->cls->kind == EVENT_MAPPING) {
		const struct mapping_change *mapping = event->mapping;

		buffer_printf(out, "%" PRIx64 "+%" PRIx64 " %.*s\n", mapping->start, mapping->size,
			      TEXT_ARGUMENTS(mapping->path));
	} else if (event->cls->kind == EVENT_COMM) {
		buffer_printf(out, "%d/%d %.*s\n", event->task_change->pid, event->task_change->tid,
			      TEXT_ARGUMENTS(event->task_change->comm));
	} else if (event->cls->kind == EVENT_LOST) {
		buffer_printf(out, "lost %" PRIu64 "\n", event->lost);
	} else {
		const struct aux_piece *aux = event->aux;

		buffer_printf(out, "%zu bytes of type %u from %s on CPU %d\n", aux->data.size,
			      aux->type, aux->pmu, event->cpu);
		assert_true(aux->stream_offset == first_position() &&
			    words_at(aux->info, 0) == PTT_TYPE);
		for (size_t i = 0; i < aux->data.size; i++)
			assert_int_equal(aux->data.data[i], i);
	}
}

static void assert_events(const struct perf_file *file)
{
	const struct perf_attr *ptt = &file->events.items[0]->attr;

	assert_int_equal(file->events.count, 3);
	assert_true(ptt->type == PTT_TYPE && ptt->config == 0x101280001 &&
		    ptt->sample_type & SAMPLE_TIME);
	assert_true(ptt->sample_period == 1 && !attr_flag(ptt, ATTR_FREQ));
	assert_string_equal(file->events.items[2]->cls.name.raw.data, "dummy:u");
	assert_int_equal(file->features[FEATURE_AUXTRACE].values.items[0].number, 1);
}

TEST(a_ptt_trace_reads_back)
{
	SIMULATED_HOST host = host_simulate(machine);
	const char *path = arena_printf(&host.arena, "%s/perf.data", host.root);
	struct session_options options = { .inputs = &(struct session_input){ .path = path },
					   .input_count = 1,
					   .no_aux_decoding = true };
	AUTO_SESSION *session = NULL;
	AUTO_FREE struct batch *batch = NEW(struct batch);
	AUTO_BUFFER messages = { 0 }, found = { 0 };

	assert_ok(record_to(&host, path, "cs," PTT_EVENT, true, &messages));
	assert_non_null(strstr(buffer_terminate(&messages), "lost 5 records"));
	assert_non_null(strstr(messages.data, "has 1 gaps"));
	assert_ok(session_open(&options, &session));
	assert_events(perf_file_of(session_catalog(session)->traces.items[0]));
	do {
		assert_ok(session_read(session,
				       KIND(EVENT_MAPPING) | KIND(EVENT_COMM) | KIND(EVENT_LOST) |
					       KIND(EVENT_AUX),
				       batch));
		batch_each(event, batch)
			describe(event, &found);
	} while (batch->count);
	arena_deinit(&batch->arena);
	assert_buffer_is(&found, "ffff800008010000+bf0000 [kernel.kallsyms]_stext\n"
				 "ffff800001000000+2000 [a]\n"
				 "ffff800001002000+2000 [b]\n"
				 "70/70 daemon\n"
				 "1000+2000 /opt/my daemon\n"
				 "5000+1000 //anon\n"
				 "70/71 a-name-longer-t\n"
				 "96 bytes of type 6 from " PTT_EVENT " on CPU 2\n"
				 "lost 5\n");
	assert_int_equal(session_catalog(session)->diagnostics.damage_count, 0);
}

TEST(ptt_mistakes_are_explained_before_any_file_is_made)
{
	SIMULATED_HOST host = host_simulate(machine);
	const char *path = arena_printf(&host.arena, "%s/perf.data", host.root);
	AUTO_BUFFER messages = { 0 };

	assert_error_says(record_to(&host, path, PTT_EVENT, false, &messages), "add -a");
	assert_error_says(record_to(&host, path, PTT_EVENT "," PTT_EVENT, true, &messages),
			  "takes one PTT event");
	assert_error_says(record_to(&host, path, "hisi_ptt0_2/direction=1/", true, &messages),
			  "type is a sum of");
	assert_error_says(record_to(&host, path, "hisi_ptt0_2/type=1,format=1/", true, &messages),
			  "direction is from 1 to 3");
	assert_int_equal(access(path, F_OK), -1);
}

TEST(the_default_ring_fits_in_locked_memory)
{
	assert_int_equal(ring_size_within(8 << 20, 2), 2 << 20);
	assert_int_equal(ring_size_within(8 << 20, 4), 1 << 20);
	assert_int_equal(ring_size_within(8 << 20, 256), 512 << 10);
	assert_int_equal(ring_size_within(64 << 10, 1), 512 << 10);
	assert_int_equal(ring_size_within(UINT64_MAX, 1), 2 << 20);
}

RUN_TESTS(cmocka_unit_test(the_default_ring_fits_in_locked_memory),
	  cmocka_unit_test(a_ptt_trace_reads_back),
	  cmocka_unit_test(ptt_mistakes_are_explained_before_any_file_is_made))
