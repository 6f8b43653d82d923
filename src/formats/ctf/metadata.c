// Gets the text out of a metadata file, and hands it to the parser for its version.
#include "formats/ctf/metadata.h"

#include "base/cursor.h"
#include "base/text.h"

static bool starts_with_magic(struct bytes bytes, bool big_endian)
{
	struct cursor cursor = cursor_over(bytes, big_endian);

	return cursor_u32(&cursor) == CTF_METADATA_PACKET_MAGIC;
}

static struct error *unpack_packet(struct bytes packet, bool big_endian, struct buffer *text,
				   size_t *ret_size)
{
	struct cursor cursor = cursor_over(packet, big_endian);

	cursor_skip(&cursor, 4 + CTF_UUID_SIZE + 4); // the magic number, the UUID and a checksum
	size_t content_size = cursor_u32(&cursor) / 8, size = cursor_u32(&cursor) / 8;
	bool is_encoded = cursor_u16(&cursor);

	cursor_skip(&cursor, 1);
	cursor_skip(&cursor, cursor_u8(&cursor) == 2 ? 8 : 1); // version 2 has a longer header
	size_t header_size = packet.size - cursor.left;

	if (cursor.overrun || content_size > packet.size)
		return error_failed("the file ends within a packet; copy it again, whole");
	if (!starts_with_magic(packet, big_endian) || content_size < header_size ||
	    size < content_size)
		return error_failed("the packet's header is damaged");
	if (is_encoded)
		return error_failed("compressed or encrypted metadata is not supported");
	buffer_bytes(text, bytes_slice(packet, header_size, content_size - header_size));
	*ret_size = MIN(size, packet.size);
	return NULL;
}

struct error *ctf_metadata_unpack(struct bytes file, struct buffer *text)
{
	bool big_endian = starts_with_magic(file, true);

	if (!big_endian && !starts_with_magic(file, false)) {
		buffer_bytes(text, file);
		return NULL;
	}
	// No packet starts with a zero, so that is padding.
	for (size_t offset = 0, size = 0; offset < file.size && file.data[offset]; offset += size)
		TRY(error_within(
			unpack_packet(bytes_slice(file, offset, SIZE_MAX), big_endian, text, &size),
			"offset 0x%zx", offset));
	return NULL;
}

struct error *ctf_metadata_parse(struct ctf_metadata *metadata, struct text text)
{
	text_consume(&text, BYTE_ORDER_MARK);
	struct text start = text_trim(text);

	if (!start.length)
		return error_failed(
			"it is empty; the tracer may have been stopped before writing it");
	metadata->version = *start.data == CTF_FRAGMENT_SEPARATOR ? 2 : 1;
	return metadata->version == 2 ? ctf_parse_json(metadata, text)
				      : ctf_parse_tsdl(metadata, text);
}

void ctf_metadata_deinit(struct ctf_metadata *metadata)
{
	vector_deinit(&metadata->environment);
	vector_deinit(&metadata->clocks);
	vector_deinit(&metadata->streams);
	vector_deinit(&metadata->events);
	arena_deinit(&metadata->arena);
}

const char *ctf_setting(const struct ctf_metadata *metadata, const char *name)
{
	vector_each(setting, &metadata->environment)
		if (!strcmp(setting->name, name))
			return setting->value;
	return NULL;
}

struct ctf_type *ctf_type_create(struct arena *arena, enum ctf_kind kind, uint32_t alignment)
{
	struct ctf_type *type = ARENA_NEW(arena, struct ctf_type);

	type->kind = kind;
	type->alignment = alignment;
	type->unit_size = 1;
	return type;
}

void ctf_type_set_members(struct arena *arena, struct ctf_type *type,
			  const struct ctf_member *members, size_t count)
{
	type->members = arena_copy(arena, members, count * sizeof(*members));
	type->member_count = count;
	for (size_t i = 0; i < count && type->kind != CTF_VARIANT; i++)
		type->alignment = MAX(type->alignment, members[i].type->alignment);
}
