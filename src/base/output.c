#include "base/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPE_CAPACITY (1 << 20)

static struct error *refuse_existing(const char *path)
{
	return error_failed("%s: exists already; use -f to replace it", path);
}

// Whether `inner` is `outer`, or lies somewhere under it.
static bool is_within(const char *inner, const char *outer)
{
	AUTO_FREE char *real_inner = realpath(inner, NULL), *real_outer = realpath(outer, NULL);
	struct stat a, b;

	if (!real_inner || !real_outer || stat(real_inner, &a) || stat(real_outer, &b))
		return false;
	size_t length = strlen(real_outer);

	return (a.st_dev == b.st_dev && a.st_ino == b.st_ino && !S_ISCHR(a.st_mode)) ||
	       (!strncmp(real_inner, real_outer, length) && real_inner[length] == '/');
}

struct error *output_refuse_input(const char *path, const char *input_path)
{
	const char *input = strcmp(input_path, "-") ? input_path : "/dev/stdin";

	if (is_within(input, path) || is_within(path, input))
		return error_usage(
			"%s: is an input, which is never overwritten; choose another name", path);
	return NULL;
}

static struct error *create_partial(struct output *output, bool is_folder)
{
	char *partial = format_string("%s.partial-XXXXXX", output->path);

	if (is_folder ? !mkdtemp(partial)
		      : (output->descriptor = mkostemp(partial, O_CLOEXEC)) < 0) {
		struct error *error = error_from_errno("%s: cannot create", output->path);

		free(partial);
		return error;
	}
	output->partial_path = partial;
	return NULL;
}

struct error *output_open(struct output *output, const char *path, bool overwrite)
{
	struct stat status;

	*output = (struct output){ .path = copy_string(path), .descriptor = -1 };
	if (!strcmp(path, "-")) {
		output->descriptor = STDOUT_FILENO;
		// Fewer switches to the reader. Refused, harmlessly, by anything but a pipe.
		fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_CAPACITY);
		return NULL;
	}
	if (stat(path, &status))
		return create_partial(output, false);
	if (S_ISREG(status.st_mode) && !overwrite)
		return refuse_existing(path);
	if (S_ISREG(status.st_mode)) {
		// What a link leads to is replaced, and not the link, which may be /dev/stdout.
		AUTO_FREE char *target = realpath(path, NULL);

		if (target) {
			free(output->path);
			output->path = copy_string(target);
		}
		return create_partial(output, false);
	}
	output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
	return output->descriptor < 0 ? error_from_errno("%s: cannot open", path) : NULL;
}

static int is_not_dot(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool is_replaceable(const char *path, const char *hallmark)
{
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_not_dot, NULL);
	bool only_files = true, has_hallmark = false;

	for (int i = 0; i < count; i++) {
		only_files &= entries[i]->d_type == DT_REG;
		has_hallmark |= !strcmp(entries[i]->d_name, hallmark);
		free(entries[i]);
	}
	free(entries);
	return !count || (only_files && has_hallmark);
}

// Removes a file, or a folder of files.
static void remove_shallow(const char *path)
{
	DIR *folder = unlink(path) ? opendir(path) : NULL;

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		unlinkat(dirfd(folder), entry->d_name, 0);
	closedir(folder);
	rmdir(path);
}

struct error *output_open_folder(struct output *output, const char *path, bool overwrite,
				 const char *hallmark)
{
	*output = (struct output){ .path = copy_string(path), .descriptor = -1 };
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
		output->path[end - 1] = '\0';
	if (!strcmp(path, "-"))
		return error_usage("this format is a folder; name one with -o");
	if (!access(path, F_OK) && !overwrite)
		return refuse_existing(path);
	if (!access(path, F_OK) && !is_replaceable(path, hallmark))
		return error_failed("%s: holds something other than a trace; choose another name",
				    path);
	return create_partial(output, true);
}

struct error *output_finish(struct output *output)
{
	int descriptor = output->descriptor;

	if (!output->partial_path)
		return NULL;
	output->descriptor = -1;
	if (descriptor >= 0 && close(descriptor))
		return error_of_write(output->path);
	if (descriptor < 0)
		remove_shallow(output->path);
	if (rename(output->partial_path, output->path))
		return error_from_errno("%s: cannot create", output->path);
	free(output->partial_path);
	output->partial_path = NULL;
	return NULL;
}

void output_discard(const struct output *output)
{
	if (output->partial_path)
		remove_shallow(output->partial_path);
}

void output_deinit(struct output *output)
{
	if (output->descriptor > STDERR_FILENO)
		close(output->descriptor);
	output_discard(output);
	free(output->partial_path);
	free(output->path);
	*output = (struct output){ 0 };
}

struct error *error_of_write(const char *path)
{
	const char *name = strcmp(path, "-") ? path : "standard output";

	if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
		return error_failed("%s: cannot write: %s; make room, or write somewhere else",
				    name, strerror(errno));
	return error_from_errno("%s: cannot write", name);
}

struct error *write_fully(int descriptor, struct bytes bytes, const char *path)
{
	while (bytes.size) {
		ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data, bytes.size));

		if (count < 0)
			return error_of_write(path);
		bytes = bytes_slice(bytes, (size_t)count, SIZE_MAX);
	}
	return NULL;
}

struct error *output_write(struct output *output, struct bytes bytes)
{
	if (bytes.size)
		output->has_begun = true;
	return write_fully(output->descriptor, bytes, output->path);
}

struct error *output_flush(struct output *output, struct buffer *buffer)
{
	struct bytes bytes = buffer_as_bytes(buffer);

	buffer->length = 0;
	return output_write(output, bytes);
}
