#include "symbols/elf_symbols.h"

#include "symbols/elf_symbol_section.h"

static bool name_has(const struct elf_section *section, const char *part)
{
	return section->name.length &&
	       memmem(section->name.data, section->name.length, part, strlen(part));
}

// Functions, variables and the labels of assembly code, but not marks such as ARM's "$t".
static bool names_a_place(const struct elf_symbol *symbol, const struct elf_section *section)
{
	if (!symbol->name.length || !(section->flags & SHF_ALLOC))
		return false;
	if (symbol->type != STT_NOTYPE)
		return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC ||
		       symbol->type == STT_OBJECT;
	return symbol->visibility != STV_HIDDEN && symbol->visibility != STV_INTERNAL &&
	       symbol->name.data[0] != '$' && !text_starts_with(symbol->name, TEXT(".L")) &&
	       (name_has(section, "text") || name_has(section, "data"));
}

// A kernel module has no addresses until it is loaded. The kernel starts it with its lasting code,
// section after section. The other sections get UINT64_MAX.
static uint64_t *place_module_sections(const struct elf *elf)
{
	uint64_t *starts = allocate(elf->sections.count, sizeof(*starts)), end = 0;

	for (size_t i = 0; i < elf->sections.count; i++) {
		const struct elf_section *section = &elf->sections.items[i];

		starts[i] = UINT64_MAX;
		if (!(section->flags & SHF_EXECINSTR) ||
		    text_starts_with(section->name, TEXT(".init")))
			continue;
		starts[i] = align_up(end, MAX(section->alignment, 1));
		end = starts[i] + section->size;
	}
	return starts;
}

// On ppc64 ELFv1 a function's symbol is that of its descriptor, whose first word is the code's
// address. Returns the section of the code.
static const struct elf_section *follow_descriptor(const struct elf *binary,
						   const struct elf_section *descriptors,
						   struct elf_symbol *symbol)
{
	struct bytes word = bytes_slice(descriptors->content, symbol->value - descriptors->address,
					binary->word_size);

	if (word.size < binary->word_size)
		return NULL;
	symbol->value = load_uint(word.data, word.size, binary->big_endian);
	return elf_section_at(binary, symbol->value);
}

static void add_symbol(struct symbol_table *table, const struct elf_symbol *symbol,
		       const struct elf_section *section, uint64_t shift)
{
	uint64_t size = symbol->size, into_section = symbol->value - section->address;
	unsigned flags = SYMBOL_MANGLED | (symbol->binding == STB_GLOBAL ? SYMBOL_GLOBAL : 0) |
			 (symbol->binding == STB_WEAK ? SYMBOL_WEAK : 0);

	if (!size) {
		flags |= SYMBOL_UNSIZED;
		size = into_section < section->size ? section->size - into_section : 1;
	}
	symbol_table_add(table, symbol->value + shift, size, symbol->name, flags);
}

bool elf_read_symbols(const struct elf *file, uint32_t section_type, const struct elf *binary,
		      struct symbol_table *table)
{
	struct symbol_section symbols = open_symbols(file, section_type);
	const struct elf_section *descriptors =
		file->machine == EM_PPC64 ? elf_section_named(binary, ".opd") : NULL;
	AUTO_FREE uint64_t *shifts = file->type == ET_REL ? place_module_sections(file) : NULL;

	symbol_table_reserve(table, symbols.count);
	for (size_t i = 0; i < symbols.count; i++) {
		struct elf_symbol symbol = symbol_at(&symbols, i);

		if (symbol.section >= MIN(file->sections.count, SHN_LORESERVE))
			continue;
		const struct elf_section *section = &file->sections.items[symbol.section];
		uint64_t shift = shifts ? shifts[symbol.section] : 0;

		if (shift == UINT64_MAX || !names_a_place(&symbol, section))
			continue;
		if (descriptors && text_is(section->name, ".opd"))
			section = follow_descriptor(binary, descriptors, &symbol);
		if (file->machine == EM_ARM && symbol.type != STT_OBJECT)
			symbol.value &= ~UINT64_C(1); // set for Thumb code
		if (section)
			add_symbol(table, &symbol, section, shift);
	}
	return symbols.count;
}
