// What the metadata of a written trace declares, and its two notations.
#pragma once

#include "formats/ctf/write_layout.h"

// Only the first has a cpu_id.
enum stream_class {
	STREAM_OF_CPU,
	STREAM_WITHOUT_CPU,
	STREAM_CLASS_COUNT
};

// The structs around the events.
struct stored_framing {
	bool has_clock;
	struct stored_field packet_header, packet_contexts[STREAM_CLASS_COUNT], event_header;
};

struct environment_entry {
	const char *name; // an identifier
	const char *value;
	bool is_integer;
};

// A zeroed one may be deinitialised.
struct written_metadata {
	bool big_endian;
	struct stored_framing framing;
	VECTOR(struct environment_entry) environment;
	struct {
		const char *name; // an identifier
		bool has_epoch;
		int64_t offset_seconds;
		uint32_t offset_nanoseconds;
	} clock;
	const struct event_layout *const *layouts; // by id
	size_t layout_count;
	struct arena arena;
};

// Fills in the environment and the clock.
void written_metadata_describe(struct written_metadata *metadata, const struct trace *trace);
void written_metadata_deinit(struct written_metadata *metadata);

void write_tsdl_metadata(struct buffer *out, const struct written_metadata *metadata);
void write_json_metadata(struct buffer *out, const struct written_metadata *metadata);

static inline enum stream_class stream_class_of(const struct event_layout *layout)
{
	return layout->key.has & HAS_CPU ? STREAM_OF_CPU : STREAM_WITHOUT_CPU;
}

static inline void write_label_bound(struct buffer *out, const struct stored_field *field,
				     uint64_t bound)
{
	if (field->is_signed)
		buffer_signed(out, (int64_t)bound);
	else
		buffer_unsigned(out, bound);
}
