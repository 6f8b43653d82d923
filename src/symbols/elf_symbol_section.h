// The entries of an ELF symbol table.
#pragma once

#include "symbols/elf.h"

struct elf_symbol {
	struct text name; // runs on to the end of the string table
	uint64_t value, size;
	uint8_t type, binding, visibility;
	uint16_t section;
};

struct symbol_section {
	const struct elf *elf;
	struct bytes entries, names;
	size_t entry_size, count;
};

static inline struct bytes elf_section_content(const struct elf *elf, size_t section)
{
	return section < elf->sections.count ? elf->sections.items[section].content
					     : (struct bytes){ 0 };
}

static inline struct symbol_section open_symbols(const struct elf *elf, uint32_t type)
{
	const struct elf_section *section = elf_section_of_type(elf, type);
	size_t size = elf->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);

	if (!section)
		return (struct symbol_section){ 0 };
	return (struct symbol_section){ elf, section->content,
					elf_section_content(elf, section->link), size,
					section->content.size / size };
}

ALWAYS_INLINE struct elf_symbol symbol_at(const struct symbol_section *symbols, size_t index)
{
	const uint8_t *entry = symbols->entries.data + index * symbols->entry_size;
	size_t word = symbols->elf->word_size;
	bool big_endian = symbols->elf->big_endian;
	const uint8_t *kind = entry + (word == 8 ? 4 : 12), *place = entry + word;
	uint32_t name_offset = load_u32(entry, big_endian);
	struct bytes name = bytes_slice(symbols->names, name_offset, name_offset ? UINT64_MAX : 0);

	return (struct elf_symbol){ .name = bytes_as_text(name),
				    .value = load_uint(place, word, big_endian),
				    .size = load_uint(place + word, word, big_endian),
				    .type = ELF64_ST_TYPE(kind[0]),
				    .binding = ELF64_ST_BIND(kind[0]),
				    .visibility = ELF64_ST_VISIBILITY(kind[1]),
				    .section = load_u16(kind + 2, big_endian) };
}
