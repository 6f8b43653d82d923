// Every sample that other producers wrote, parsed and encoded again, gives its original bytes.
#include "formats/perf/write_record.h"
#include "testing.h"

#include <ftw.h>

#include "formats/perf/file.h"
#include "formats/perf/header.h"
#include "pipeline/session.h"

static uint64_t file_count, sample_count;

// Through the other byte order and back, so that both encoders are held to the original.
static void check_sample(const struct event *event, const char *path)
{
	const struct perf_event *owner = perf_record_owner(event);
	bool big_endian = event->cls->trace->big_endian;
	struct record_header header = record_header_at(event->record, big_endian);
	struct sample sample = { 0 }, swapped = { 0 };
	AUTO_BUFFER other = { 0 }, again = { 0 };

	assert_true(perf_parse_sample(owner, event->record, header.size, big_endian, &sample));
	assert_ok(perf_sample_append(&other, !big_endian, header.misc, &owner->shape, &sample));
	assert_true(perf_parse_sample(owner, (uint8_t *)other.data, other.length, !big_endian,
				      &swapped));
	assert_ok(perf_sample_append(&again, big_endian, header.misc, &owner->shape, &swapped));
	if (again.length != header.size || memcmp(again.data, event->record, header.size) != 0)
		fail_msg("%s: the sample at offset %#llx differs", path,
			 (unsigned long long)event->offset);
	sample_count++;
}

static bool is_perf_data(const char *path)
{
	AUTO_INPUT input = { 0 };
	bool big_endian;

	error_destroy(input_open_file(&input, path));
	return perf_has_magic(input.content, &big_endian);
}

static int check_file(const char *path, const struct stat *status UNUSED, int kind)
{
	struct session_options options = { .inputs = &(struct session_input){ .path = path },
					   .input_count = 1,
					   .no_aux_decoding = true };
	AUTO_SESSION *session = NULL;

	if (kind != FTW_F || !is_perf_data(path))
		return 0;
	error_destroy(session_open(&options, &session)); // some are damaged on purpose
	if (!session || (!HAVE_ZSTD && perf_file_of(session_catalog(session)->traces.items[0])
					       ->features[FEATURE_COMPRESSED]
					       .is_present))
		return 0;
	AUTO_FREE struct batch *batch = NEW(struct batch);

	do {
		assert_ok(session_read(session, KIND(EVENT_SAMPLE), batch));
		batch_each(event, batch)
			check_sample(event, path);
	} while (batch->count);
	arena_deinit(&batch->arena);
	file_count++;
	return 0;
}

TEST(samples_of_the_corpus)
{
	skip_without_shared_data();
	assert_int_equal(ftw(SHARED_DATA "/corpus", check_file, 16), 0);
	print_message("%llu samples of %llu files\n", (unsigned long long)sample_count,
		      (unsigned long long)file_count);
	assert_true(file_count > 100 && sample_count > 10000);
}

RUN_TESTS(cmocka_unit_test(samples_of_the_corpus))
