// Loads modules from the pack that came with a recording.
#include "symbols/build_id.h"
#include "symbols/load.h"
#include "symbols/pack.h"
#include "symbols/pack_format.h"
#include "symbols/place.h"
#include "symbols/search.h"
#include "symbols/unpack.h"

static bool has_footer(struct bytes bytes)
{
	return bytes.size >= PACK_FOOTER_SIZE &&
	       !memcmp(bytes.data + bytes.size - PACK_MAGIC_SIZE, PACK_MAGIC, PACK_MAGIC_SIZE);
}

struct bytes pack_locate(struct bytes file)
{
	if (!has_footer(file))
		return (struct bytes){ 0 };
	uint64_t size = load_u64(file.data + file.size - PACK_FOOTER_SIZE, PACK_BIG_ENDIAN);

	// A size that cannot be right leaves only the footer, which is then reported as damaged.
	if (size < PACK_FOOTER_SIZE + PACK_MAGIC_SIZE || size > file.size ||
	    memcmp(file.data + file.size - size, PACK_MAGIC, PACK_MAGIC_SIZE) != 0)
		size = PACK_FOOTER_SIZE;
	return bytes_slice(file, file.size - size, size);
}

struct bytes pack_locate_cut(struct bytes rest)
{
	return rest.size && !memcmp(rest.data, PACK_MAGIC, MIN(rest.size, PACK_MAGIC_SIZE))
		       ? rest
		       : (struct bytes){ 0 };
}

// Offsets count from the start of the pack.
static void report_damage(const struct trace *trace, const uint8_t *position, const char *message)
{
	AUTO_FREE char *place = format_string("%s, in its pack", trace->path);

	diagnose_damage(&trace->catalog->diagnostics, place,
			(uint64_t)(position - trace->pack.data), "%s", message);
}

static uint64_t hash_of(const struct packed_module *packed)
{
	return hash_combine(hash_bytes(packed->path), packed->inode ^ packed->load_address);
}

void index_pack(struct modules *modules)
{
	const struct trace *trace = modules->trace;
	bool is_cut = !has_footer(trace->pack);
	struct codec codec = codec_reader(
		bytes_slice(trace->pack, 0, trace->pack.size - (is_cut ? 0 : PACK_FOOTER_SIZE)),
		PACK_BIG_ENDIAN);
	const uint8_t *position = trace->pack.data;

	codec_pad(&codec, PACK_MAGIC_SIZE);
	if (cursor_u32(&codec.cursor) > PACK_VERSION) {
		report_damage(trace, position,
			      "the packed symbols are left out: they need a later crosstrace");
		return;
	}
	modules->pack_has_lines = cursor_u32(&codec.cursor) & PACK_HAS_LINES;
	while (codec.cursor.left) {
		struct packed_module *packed = ARENA_NEW(&modules->arena, struct packed_module);

		position = codec.cursor.position;
		packed_module_layout(&codec, packed);
		if (!codec_overrun(&codec))
			table_add(&modules->packed, hash_of(packed), packed);
	}
	if (is_cut)
		report_damage(
			trace, position,
			"the file is cut short, and the packed symbols from here on may be missing; copy it again");
	else if (codec_overrun(&codec))
		report_damage(
			trace, position,
			"the packed symbols are damaged from here on; pack the recording again");
}

static bool is_packed_form_of(const void *item, const void *key)
{
	const struct packed_module *packed = item;
	const struct module_identity *identity = key;
	struct build_id id = build_id_from(packed->build_id);

	return text_equal(text_of_bytes(packed->path), text_of(identity->path.data)) &&
	       build_id_equal(&id, &identity->build_id) && packed->inode == identity->inode &&
	       packed->load_address == identity->load_address;
}

static void read_symbols(struct module_state *state, struct codec *codec)
{
	struct packed_symbol symbol = { 0 };
	struct bytes names = bytes_of_text(TEXT(""));
	uint64_t start = 0;

	state->bias = cursor_u64(&codec->cursor);
	state->symbols.alias_choice = (enum alias_choice)cursor_u8(&codec->cursor);
	blob_layout(codec, &names);
	for (struct cursor name = cursor_over(names, false); codec->cursor.left;) {
		packed_symbol_layout(codec, &symbol);
		start += symbol.distance;
		symbol_table_add(&state->symbols, start, symbol.size, cursor_string(&name),
				 symbol.flags);
	}
}

static const struct name *name_or_null(struct module_state *state, struct bytes name)
{
	return name.size ? names_intern(&state->source_names, text_of_bytes(name)) : NULL;
}

static void read_place(struct module_state *state, struct codec *codec)
{
	struct place_level levels[INLINE_DEPTH_LIMIT];
	uint64_t address = cursor_u64(&codec->cursor);
	uint32_t depth = cursor_u32(&codec->cursor);
	struct packed_level level = { bytes_of_text(TEXT("")), bytes_of_text(TEXT("")), 0 };

	if (!depth || depth > INLINE_DEPTH_LIMIT) {
		cursor_fail(&codec->cursor);
		return;
	}
	for (size_t i = 0; i < depth; i++) {
		packed_level_layout(codec, &level);
		levels[i] = (struct place_level){ name_or_null(state, level.function),
						  name_or_null(state, level.file), level.line };
	}
	module_add_place(state, address, levels, depth);
}

// Takes the next of the items that the part is a list of.
static void read_item(struct module_state *state, uint32_t part, struct codec *codec)
{
	const char *path = state->owner->trace->path;
	struct excerpt excerpt = { 0 };
	struct jit_code code = { 0 };

	switch (part) {
	case PART_SYMBOLS:
		read_symbols(state, codec);
		break;
	case PART_BINARY:
		object_file_close(&state->binary);
		object_file_open_bytes(&state->binary, path, cursor_rest(&codec->cursor));
		break;
	case PART_DEBUG_FRAME:
		object_file_close(&state->debug);
		object_file_open_bytes(&state->debug, path, cursor_rest(&codec->cursor));
		break;
	case PART_EXCERPTS:
		excerpt_layout(codec, &excerpt);
		vector_push(&state->packed_excerpts, excerpt);
		break;
	case PART_PLACES:
		read_place(state, codec);
		break;
	case PART_JIT_CODE:
		jit_code_layout(codec, &code);
		vector_push(&state->jitdump.code, code);
		state->jitdump.has_monotonic_times = true;
		break;
	default:
		cursor_rest(&codec->cursor);
	}
}

// A pack without lines does not keep anyone from those that this machine has.
static void prefer_local_lines(struct module_state *state)
{
	struct object_file local = { 0 };

	search_debug(state, &local);
	if (!object_file_is_open(&local))
		return;
	object_file_close(&state->debug);
	state->debug = local;
	table_deinit(&state->places);
}

// Empty if it is damaged.
static struct bytes body_of(struct module_state *state, const struct packed_module *packed)
{
	if (!packed->body_size)
		return packed->body;
	struct error *error =
		unpack_exactly(COMPRESSION_ZLIB, packed->body, packed->body_size, &state->unpacked);

	if (!error)
		return buffer_as_bytes(&state->unpacked);
	error = error_within(error, "the symbols of %s are left out", state->identity.path.data);
	report_damage(state->owner->trace, packed->body.data, error->message);
	error_destroy(error);
	buffer_deinit(&state->unpacked);
	return (struct bytes){ 0 };
}

bool load_packed(struct module_state *state)
{
	const struct modules *modules = state->owner;
	struct packed_module key = packed_key_of(&state->identity);
	const struct packed_module *packed =
		table_find(&modules->packed, hash_of(&key), is_packed_form_of, &state->identity);
	struct cursor body =
		cursor_over(packed ? body_of(state, packed) : (struct bytes){ 0 }, PACK_BIG_ENDIAN);

	if (!body.left)
		return false;
	state->is_packed = true;
	while (body.left) {
		uint32_t part = cursor_u32(&body);
		uint64_t size = cursor_u64(&body);
		struct codec codec = codec_reader(cursor_bytes(&body, size), PACK_BIG_ENDIAN);

		while (codec.cursor.left)
			read_item(state, part, &codec);
	}
	state->source = modules->trace->path;
	if (!modules->pack_has_lines && object_file_is_open(&state->binary))
		prefer_local_lines(state);
	return true;
}
