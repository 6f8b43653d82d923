#include "record/host.h"

#include <dirent.h>
#include <fnmatch.h>

#include "base/input.h"
#include "base/text.h"

// Declares `path`: the host's root, and then what the function's variable arguments spell.
#define PATH_FROM_ARGUMENTS(path, host, format)     \
	AUTO_BUFFER path = { 0 };                   \
	va_list arguments;                          \
	va_start(arguments, format);                \
	buffer_string(&(path), (host)->root);       \
	buffer_vprintf(&(path), format, arguments); \
	va_end(arguments)

static struct text read_file(struct host *host, struct buffer *path)
{
	AUTO_INPUT input = { 0 };
	struct error *error = input_open_file(&input, buffer_terminate(path));

	if (!error)
		return arena_text(&host->arena, bytes_as_text(input.content));
	error_destroy(error);
	return (struct text){ 0 };
}

struct text host_read(struct host *host, const char *path_format, ...)
{
	PATH_FROM_ARGUMENTS(path, host, path_format);
	return read_file(host, &path);
}

const char *host_string(struct host *host, const char *path_format, ...)
{
	PATH_FROM_ARGUMENTS(path, host, path_format);
	struct text content = read_file(host, &path);

	return content.data ? arena_string(&host->arena, text_trim(content)) : NULL;
}

int64_t host_number(struct host *host, int64_t otherwise, const char *path_format, ...)
{
	PATH_FROM_ARGUMENTS(path, host, path_format);
	int64_t number;

	return text_to_signed(text_trim(read_file(host, &path)), 0, &number) ? number : otherwise;
}

struct string_list host_list(struct host *host, const char *pattern, const char *path_format, ...)
{
	PATH_FROM_ARGUMENTS(path, host, path_format);
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(buffer_terminate(&path), &entries, NULL, versionsort);
	struct string_list list = { ARENA_ARRAY(&host->arena, const char *, (size_t)MAX(count, 0)),
				    0 };

	for (int i = 0; i < count; i++) {
		if (!fnmatch(pattern, entries[i]->d_name, FNM_PERIOD))
			list.items[list.count++] =
				arena_string(&host->arena, text_of(entries[i]->d_name));
		free(entries[i]);
	}
	return list;
}

struct text value_of_key(struct text content, const char *key)
{
	for (struct text line, name; text_next_line(&content, &line);)
		if (text_split(&line, ':', &name) && text_is(text_trim(name), key))
			return text_trim(line);
	return TEXT("");
}
