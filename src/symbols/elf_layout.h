// The layouts of ELF's three headers, for reading and writing. `word` is 4 or 8 bytes.
#pragma once

#include "base/codec.h"
#include "symbols/elf.h"

// What follows the identification bytes.
struct elf_header {
	uint16_t type, machine;
	uint32_t version, flags;
	uint64_t entry, segments_offset, sections_offset;
	uint16_t size, segment_size, segment_count, section_size, section_count, names_section;
};

static inline void elf_word(struct codec *codec, uint64_t *value, size_t word)
{
	*value = codec_uint(codec, *value, word);
}

static inline void elf_header_layout(struct codec *codec, struct elf_header *header, size_t word)
{
	codec_u16(codec, &header->type);
	codec_u16(codec, &header->machine);
	codec_u32(codec, &header->version);
	elf_word(codec, &header->entry, word);
	elf_word(codec, &header->segments_offset, word);
	elf_word(codec, &header->sections_offset, word);
	codec_u32(codec, &header->flags);
	codec_u16(codec, &header->size);
	codec_u16(codec, &header->segment_size);
	codec_u16(codec, &header->segment_count);
	codec_u16(codec, &header->section_size);
	codec_u16(codec, &header->section_count);
	codec_u16(codec, &header->names_section);
}

static inline void elf_segment_layout(struct codec *codec, struct elf_segment *segment, size_t word)
{
	codec_u32(codec, &segment->type);
	if (word == 8)
		codec_u32(codec, &segment->flags);
	elf_word(codec, &segment->offset, word);
	elf_word(codec, &segment->address, word);
	elf_word(codec, &segment->physical_address, word);
	elf_word(codec, &segment->file_size, word);
	elf_word(codec, &segment->memory_size, word);
	if (word == 4)
		codec_u32(codec, &segment->flags);
	elf_word(codec, &segment->alignment, word);
}

static inline void elf_section_layout(struct codec *codec, struct elf_section *section, size_t word)
{
	codec_u32(codec, &section->name_offset);
	codec_u32(codec, &section->type);
	elf_word(codec, &section->flags, word);
	elf_word(codec, &section->address, word);
	elf_word(codec, &section->offset, word);
	elf_word(codec, &section->size, word);
	codec_u32(codec, &section->link);
	codec_u32(codec, &section->info);
	elf_word(codec, &section->alignment, word);
	elf_word(codec, &section->entry_size, word);
}
