// The layouts of the pack format, which docs/symbols.md describes. Private to this folder.
#pragma once

#include "base/codec.h"
#include "symbols/module_state.h"

#define PACK_MAGIC "XTPACK\r\n"
#define PACK_MAGIC_SIZE 8
#define PACK_FOOTER_SIZE (8 + PACK_MAGIC_SIZE)
#define PACK_BIG_ENDIAN false
// Raised only for a change that an earlier release would misread.
#define PACK_VERSION 1

enum pack_flag {
	PACK_HAS_LINES = 1 << 0,
};

// Readers pass over the parts that they do not know.
enum pack_part {
	PART_SYMBOLS = 1,
	PART_BINARY,
	PART_DEBUG_FRAME,
	PART_EXCERPTS,
	PART_PLACES,
	PART_JIT_CODE,
};

struct packed_module {
	struct bytes path, build_id;
	uint64_t inode, load_address;
	uint64_t body_size; // once it is decompressed; 0 if it is not compressed
	struct bytes body;
};

struct packed_symbol {
	uint64_t distance; // from the start of the one before
	uint32_t size;
	uint8_t flags;
};

struct packed_level {
	struct bytes function, file;
	uint32_t line;
};

static inline void blob_layout(struct codec *codec, struct bytes *blob)
{
	codec_bytes(codec, blob, codec_uint(codec, blob->size, 8));
}

static inline void packed_module_layout(struct codec *codec, struct packed_module *module)
{
	blob_layout(codec, &module->path);
	blob_layout(codec, &module->build_id);
	codec_u64(codec, &module->inode);
	codec_u64(codec, &module->load_address);
	codec_u64(codec, &module->body_size);
	blob_layout(codec, &module->body);
}

static inline void packed_symbol_layout(struct codec *codec, struct packed_symbol *symbol)
{
	codec_u64(codec, &symbol->distance);
	codec_u32(codec, &symbol->size);
	codec_u8(codec, &symbol->flags);
}

static inline void packed_level_layout(struct codec *codec, struct packed_level *level)
{
	blob_layout(codec, &level->function);
	blob_layout(codec, &level->file);
	codec_u32(codec, &level->line);
}

static inline void excerpt_layout(struct codec *codec, struct excerpt *excerpt)
{
	codec_u64(codec, &excerpt->start);
	blob_layout(codec, &excerpt->bytes);
}

static inline void jit_code_layout(struct codec *codec, struct jit_code *code)
{
	codec_u64(codec, &code->time);
	codec_u64(codec, &code->start);
	codec_u64(codec, &code->size);
	codec_u64(codec, &code->module_address);
}

static inline struct packed_module packed_key_of(const struct module_identity *identity)
{
	return (struct packed_module){ .path = bytes_of_text(identity->path),
				       .build_id = { identity->build_id.bytes,
						     identity->build_id.size },
				       .inode = identity->inode,
				       .load_address = identity->load_address };
}
