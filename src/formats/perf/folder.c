#include "formats/perf/folder.h"

#include <dirent.h>
#include <inttypes.h>

#include "base/text.h"

struct error *perf_folder_open_header(struct input *header, const char *path)
{
	AUTO_FREE char *header_path = format_string("%s/data", path);

	return input_open_file(header, header_path);
}

// Of "data.N".
static bool read_number(const struct dirent *entry, uint64_t *ret)
{
	struct text name = text_of(entry->d_name);

	return text_consume(&name, TEXT("data.")) && text_to_unsigned(name, 10, ret);
}

static struct error *add_file(struct perf_folder *folder, const struct trace *trace,
			      const struct dirent *entry, uint64_t *expected)
{
	AUTO_FREE char *path = format_string("%s/%s", trace->path, entry->d_name);
	uint64_t number;

	if (!read_number(entry, &number))
		return NULL;
	if (number > *expected)
		trace_damage(trace, 0,
			     "the folder has %s but no data.%" PRIu64
			     "; any records in missing files are lost, so copy it again, whole",
			     entry->d_name, *expected);
	*expected = number + 1;
	vector_push(folder, (struct input){ 0 });
	return input_open_file(&folder->items[folder->count - 1], path);
}

struct error *perf_folder_open(struct perf_folder *folder, const struct trace *trace)
{
	struct dirent **entries;
	struct error *error = NULL;
	uint64_t expected = 0;

	TRY(perf_folder_open_header(vector_slot(folder, 0), trace->path));
	int count = scandir(trace->path, &entries, NULL, versionsort);

	if (count < 0)
		return error_from_errno("%s: cannot list", trace->path);
	for (int i = 0; i < count; i++) {
		if (!error)
			error = add_file(folder, trace, entries[i], &expected);
		free(entries[i]);
	}
	free(entries);
	return error;
}

void perf_folder_deinit(struct perf_folder *folder)
{
	vector_each(input, folder)
		input_deinit(input);
	vector_deinit(folder);
}
