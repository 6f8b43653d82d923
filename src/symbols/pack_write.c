// Writes, for each module that has been used, what was used of it.
#include "base/compression.h"
#include "symbols/bisect.h"
#include "symbols/pack.h"
#include "symbols/pack_format.h"
#include "symbols/place.h"

#define GZIP_LEVEL 4 // the fastest that still looks for better matches

#define APPEND(out, layout, item)                                                                  \
	do {                                                                                       \
		struct codec codec = codec_measurer();                                             \
                                                                                                   \
		layout(&codec, item);                                                              \
		codec = codec_writer(buffer_extend(out, codec.size), codec.size, PACK_BIG_ENDIAN); \
		layout(&codec, item);                                                              \
	} while (0)

#define BUILD_ID_SECTION ".note.gnu.build-id"

static const char *const naming_sections[] = { BUILD_ID_SECTION, NULL };
static const char *const unwinding_sections[] = {
	BUILD_ID_SECTION, ".eh_frame_hdr", ".eh_frame", ".ARM.exidx", NULL,
};
static const char *const debug_frame_sections[] = { ".debug_frame", NULL };

void pack_begin(struct modules *modules)
{
	modules->is_packing = true;
}

static void write_symbols(struct module_state *state, struct buffer *out)
{
	AUTO_BUFFER names = { 0 };
	uint64_t start = 0;

	vector_each(entry, &state->symbols) {
		buffer_text(&names, symbol_entry_name(entry));
		buffer_char(&names, '\0');
	}
	struct bytes blob = buffer_as_bytes(&names);

	buffer_uint(out, state->bias, 8, PACK_BIG_ENDIAN);
	buffer_uint(out, state->symbols.alias_choice, 1, PACK_BIG_ENDIAN);
	APPEND(out, blob_layout, &blob);
	vector_each(entry, &state->symbols) {
		struct packed_symbol symbol = { entry->start - start, entry->size, entry->flags };

		APPEND(out, packed_symbol_layout, &symbol);
		start = entry->start;
	}
}

static struct error *write_binary(struct module_state *state, struct buffer *out)
{
	const struct elf *elf = &state->binary.elf;

	// Without sections, nothing says where its CFI ends.
	if (state->was_unwound && !elf->sections.count)
		buffer_bytes(out, elf->image);
	else if (object_file_is_open(&state->binary))
		return elf_extract(elf, state->was_unwound ? unwinding_sections : naming_sections,
				   out);
	return NULL;
}

static struct error *write_debug_frame(struct module_state *state, struct buffer *out)
{
	const struct object_file *file = module_file_with(state, ".debug_frame");

	return file && state->was_unwound ? elf_extract(&file->elf, debug_frame_sections, out)
					  : NULL;
}

static void write_excerpts(struct module_state *state, struct buffer *out)
{
	vector_sort(&state->used_excerpts, compare_starts);
	for (size_t i = 0; i < state->used_excerpts.count;) {
		struct excerpt joined = state->used_excerpts.items[i];

		// Those that touch are joined, unless they come from different places in the file.
		while (++i < state->used_excerpts.count) {
			const struct excerpt *next = &state->used_excerpts.items[i];
			uint64_t distance = next->start - joined.start;

			if (distance > joined.bytes.size ||
			    next->bytes.data != joined.bytes.data + distance)
				break;
			joined.bytes.size =
				MAX(joined.bytes.size, (size_t)distance + next->bytes.size);
		}
		APPEND(out, excerpt_layout, &joined);
	}
}

static struct bytes bytes_or_none(const struct name *name)
{
	return bytes_of_text(name ? name->raw : TEXT(""));
}

static void write_place(const struct place *place, bool with_lines, struct buffer *out)
{
	if (place->depth == 1 && !(with_lines && place->levels[0].file))
		return;
	buffer_uint(out, place->address, 8, PACK_BIG_ENDIAN);
	buffer_uint(out, place->depth, 4, PACK_BIG_ENDIAN);
	for (size_t i = 0; i < place->depth; i++) {
		const struct place_level *from = &place->levels[i];
		struct packed_level level = { bytes_or_none(from->function),
					      bytes_or_none(with_lines ? from->file : NULL),
					      with_lines ? from->line : 0 };

		APPEND(out, packed_level_layout, &level);
	}
}

// In order, so that the pack does not depend on which worker came first.
static void write_places(struct module_state *state, bool with_lines, struct buffer *out)
{
	VECTOR(uint64_t) addresses = { 0 };

	table_each(const struct place, place, &state->places)
		vector_push(&addresses, place->address);
	vector_sort(&addresses, compare_starts);
	vector_each(address, &addresses)
		write_place(table_get(&state->places, *address), with_lines, out);
	vector_deinit(&addresses);
}

static void write_jit_code(const struct jitdump *dump, struct buffer *out)
{
	vector_each(each, &dump->code) {
		struct jit_code code = *each;

		code.time = dump->has_monotonic_times ? code.time : 0;
		APPEND(out, jit_code_layout, &code);
	}
}

// Moves `content` into the body, unless it is empty.
static void add_part(struct buffer *body, enum pack_part part, struct buffer *content)
{
	struct bytes blob = buffer_as_bytes(content);

	if (!blob.size)
		return;
	buffer_uint(body, part, 4, PACK_BIG_ENDIAN);
	APPEND(body, blob_layout, &blob);
	content->length = 0;
}

static struct error *write_body(struct module_state *state, bool with_lines, struct buffer *body)
{
	AUTO_BUFFER content = { 0 };

	write_symbols(state, &content);
	add_part(body, PART_SYMBOLS, &content);
	TRY(write_binary(state, &content));
	add_part(body, PART_BINARY, &content);
	TRY(write_debug_frame(state, &content));
	add_part(body, PART_DEBUG_FRAME, &content);
	write_excerpts(state, &content);
	add_part(body, PART_EXCERPTS, &content);
	write_places(state, with_lines, &content);
	add_part(body, PART_PLACES, &content);
	write_jit_code(&state->jitdump, &content);
	add_part(body, PART_JIT_CODE, &content);
	return NULL;
}

static struct error *write_module(struct module_state *state, bool with_lines, struct buffer *out)
{
	struct packed_module packed = packed_key_of(&state->identity);
	AUTO_BUFFER body = { 0 };
	AUTO_BUFFER compressed = { 0 };

	TRY(write_body(state, with_lines, &body));
	packed.body = buffer_as_bytes(&body);
	if (HAVE_ZLIB) {
		TRY(compress_whole(COMPRESSION_ZLIB, GZIP_LEVEL, packed.body, &compressed));
		packed.body_size = body.length;
		packed.body = buffer_as_bytes(&compressed);
	}
	APPEND(out, packed_module_layout, &packed);
	return NULL;
}

struct error *pack_write(struct modules *modules, bool with_lines, struct output *output,
			 struct pack_summary *ret)
{
	AUTO_BUFFER out = { 0 };

	*ret = (struct pack_summary){ 0 };
	buffer_string(&out, PACK_MAGIC);
	buffer_uint(&out, PACK_VERSION, 4, PACK_BIG_ENDIAN);
	buffer_uint(&out, with_lines ? PACK_HAS_LINES : 0, 4, PACK_BIG_ENDIAN);
	vector_each(each, &modules->all) {
		struct module_state *state = *each;

		ret->missing_count += state->was_missed;
		// What the kernel generated is named by the recording itself.
		if (!state->source || state->identity.kind == MODULE_GENERATED)
			continue;
		TRY(error_within(write_module(state, with_lines, &out), "%s", state->source));
		ret->module_count++;
	}
	ret->size = out.length + PACK_FOOTER_SIZE;
	buffer_uint(&out, ret->size, 8, PACK_BIG_ENDIAN);
	buffer_string(&out, PACK_MAGIC);
	return output_flush(output, &out);
}
