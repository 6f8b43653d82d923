#include "formats/ctf/write_files.h"

#include <fcntl.h>
#include <unistd.h>

void outbox_deinit(struct outbox *outbox)
{
	for (size_t i = 0; i < outbox->pieces.capacity; i++)
		buffer_deinit(&outbox->pieces.items[i].bytes);
	vector_deinit(&outbox->pieces);
}

void outbox_add(struct outbox *outbox, const char *file_name, uint64_t offset, struct buffer *bytes)
{
	size_t index = outbox->pieces.count;
	struct file_piece *piece = vector_slot(&outbox->pieces, index);
	struct buffer spare = piece->bytes;

	*piece = (struct file_piece){ file_name, offset, *bytes };
	*bytes = spare;
	bytes->length = 0;
}

static struct error *write_piece(const struct file_piece *piece, const struct output *folder)
{
	// Opened each time, since there may be more CPUs than a process may have files open.
	AUTO_FREE char *path = format_string("%s/%s", folder->partial_path, piece->file_name);
	int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (descriptor < 0)
		return error_from_errno("%s: cannot create %s", folder->path, piece->file_name);
	struct error *error =
		lseek(descriptor, (off_t)piece->offset, SEEK_SET) < 0
			? error_of_write(folder->path)
			: write_fully(descriptor, buffer_as_bytes(&piece->bytes), folder->path);

	return close(descriptor) && !error ? error_of_write(folder->path) : error;
}

struct error *outbox_write(struct outbox *outbox, const struct output *folder)
{
	vector_each(piece, &outbox->pieces)
		TRY(write_piece(piece, folder));
	outbox->pieces.count = 0;
	return NULL;
}
