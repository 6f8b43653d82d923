#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECOGNISABLE_SIZE 16 // enough of a stream to see its magic number
#define READ_SIZE ((size_t)1 << 16)

struct error *input_read(struct input *input, void *to, size_t size, size_t *ret)
{
	ssize_t count = TEMP_FAILURE_RETRY(read(input->descriptor, to, size));

	*ret = count < 0 ? 0 : (size_t)count;
	return count < 0 ? error_from_errno("%s: cannot read", input->path) : NULL;
}

static void close_descriptor(struct input *input)
{
	if (input->owns_descriptor)
		close(input->descriptor);
	input->owns_descriptor = false;
}

static struct error *read_at_least(struct input *input, size_t size)
{
	for (size_t count = 1; count && input->copy.length < size; input->copy.length += count)
		TRY(input_read(input, buffer_reserve(&input->copy, READ_SIZE), READ_SIZE, &count));
	input->content = buffer_as_bytes(&input->copy);
	return NULL;
}

struct error *input_load(struct input *input)
{
	if (input->kind != INPUT_STREAM)
		return NULL;
	TRY(read_at_least(input, SIZE_MAX));
	input->kind = INPUT_FILE;
	close_descriptor(input);
	return NULL;
}

static struct error *map_file(struct input *input, off_t size)
{
	// Files under /proc and /sys have no true size and cannot be mapped.
	void *data = (uint64_t)size > SIZE_MAX ? (errno = EFBIG, MAP_FAILED)
					       : mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE,
						      input->descriptor, 0);

	if (data == MAP_FAILED && (errno == EFBIG || errno == ENOMEM))
		return error_from_errno("%s: cannot map the file; read it on a 64-bit machine",
					input->path);
	if (data == MAP_FAILED)
		return input_load(input);
	input->kind = INPUT_FILE;
	input->content = (struct bytes){ data, (size_t)size };
	input->is_mapped = true;
	close_descriptor(input);
	return NULL;
}

static struct error *open_by_kind(struct input *input, const char *path, int descriptor)
{
	struct stat status;

	if (descriptor < 0 || fstat(descriptor, &status))
		return error_from_errno("%s: cannot open", path);
	*input = (struct input){ .path = copy_string(path),
				 .kind = INPUT_STREAM,
				 .owns_descriptor = strcmp(path, "-") != 0,
				 .descriptor = descriptor };
	if (S_ISREG(status.st_mode))
		return map_file(input, status.st_size);
	if (!S_ISDIR(status.st_mode))
		return read_at_least(input, RECOGNISABLE_SIZE);
	input->kind = INPUT_DIRECTORY;
	close_descriptor(input);
	return NULL;
}

struct error *input_open(struct input *input, const char *path)
{
	*input = (struct input){ 0 };
	struct error *error = open_by_kind(
		input, path, strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO);

	if (error)
		input_deinit(input);
	return error;
}

struct error *input_open_file(struct input *input, const char *path)
{
	struct stat status;

	*input = (struct input){ 0 };
	// Looked at before it is opened, because opening a device can have effects.
	if (stat(path, &status))
		return error_from_errno("%s: cannot open", path);
	if (!S_ISREG(status.st_mode) || !strcmp(path, "-"))
		return error_failed("%s: not a regular file", path);
	return input_open(input, path);
}

void input_init_bytes(struct input *input, const char *path, struct bytes content)
{
	*input = (struct input){ .path = copy_string(path), .content = content };
}

void input_deinit(struct input *input)
{
	if (input->is_mapped)
		munmap((void *)input->content.data, input->content.size);
	close_descriptor(input);
	buffer_deinit(&input->copy);
	free(input->path);
	*input = (struct input){ 0 };
}

void input_release(const struct input *input, struct bytes part)
{
	if (!input->is_mapped || !part.size)
		return;
	size_t into_page = (uintptr_t)part.data % (size_t)getpagesize();

	madvise((void *)(part.data - into_page), part.size + into_page, MADV_DONTNEED);
}
