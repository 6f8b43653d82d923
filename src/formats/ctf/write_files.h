// Writes the files of a trace's folder. A commit only says where each piece belongs, and the
// worker writes it afterwards, so that the other workers do not wait for the disk.
#pragma once

#include "base/output.h"
#include "base/vector.h"

struct file_piece {
	const char *file_name;
	uint64_t offset;
	struct buffer bytes;
};

// Each worker has one. A zeroed outbox is empty.
struct outbox {
	VECTOR(struct file_piece) pieces; // those past the count keep their buffers, for reuse
};

void outbox_deinit(struct outbox *outbox);
// Takes the content of `bytes`, which becomes empty. `file_name` is borrowed.
void outbox_add(struct outbox *outbox, const char *file_name, uint64_t offset,
		struct buffer *bytes);
// Writes the pieces, and creates their files if need be.
struct error *outbox_write(struct outbox *outbox, const struct output *folder);
