#include "symbols/elf_symbols.h"

#include "base/cursor.h"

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

static struct bytes content_of(const struct elf *elf, size_t section)
{
	return section < elf->sections.count ? elf->sections.items[section].content
					     : (struct bytes){ 0 };
}

static struct symbol_section open_symbols(const struct elf *elf, uint32_t type)
{
	const struct elf_section *section = elf_section_of_type(elf, type);
	size_t size = elf->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);

	if (!section)
		return (struct symbol_section){ 0 };
	return (struct symbol_section){ elf, section->content, content_of(elf, section->link), size,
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

	return (struct elf_symbol){ .name = { (const char *)name.data, name.size },
				    .value = load_uint(place, word, big_endian),
				    .size = load_uint(place + word, word, big_endian),
				    .type = ELF64_ST_TYPE(kind[0]),
				    .binding = ELF64_ST_BIND(kind[0]),
				    .visibility = ELF64_ST_VISIBILITY(kind[1]),
				    .section = load_u16(kind + 2, big_endian) };
}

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

// The PLT is a header and then one stub for each slot of the GOT, in order.
static const struct plt_shape {
	uint16_t machine;
	uint8_t header_size, stub_size;
} plt_shapes[] = {
	{ EM_X86_64, 16, 16 }, { EM_386, 16, 16 },   { EM_AARCH64, 32, 16 },   { EM_ARM, 20, 12 },
	{ EM_S390, 32, 32 },   { EM_RISCV, 32, 16 }, { EM_LOONGARCH, 32, 16 },
};

// Adds the function that each relocation puts in a slot, as a symbol at the slot's address.
static void read_slots(const struct elf *binary, const struct elf_section *relocations,
		       const struct symbol_table *functions, struct symbol_table *slots)
{
	struct symbol_section symbols = open_symbols(binary, SHT_DYNSYM);
	struct cursor cursor = cursor_over(relocations->content, binary->big_endian);
	size_t word = binary->word_size;

	while (cursor.left) {
		uint64_t slot = cursor_uint(&cursor, word);
		uint64_t index = cursor_uint(&cursor, word) >> (word == 8 ? 32 : 8);
		uint64_t addend = relocations->type == SHT_RELA ? cursor_uint(&cursor, word) : 0;
		// With no symbol, the addend is the address of an indirect function.
		const struct symbol_entry *indirect =
			index ? NULL : symbol_table_find(functions, addend);
		struct text name = TEXT("");

		if (indirect && indirect->start == addend)
			name = symbol_entry_name(indirect);
		else if (index && index < symbols.count)
			name = symbol_at(&symbols, (size_t)index).name;
		symbol_table_add(slots, slot, word, name, 0);
	}
	symbol_table_sort(slots);
}

static void add_stub(struct symbol_table *table, uint64_t start, uint64_t size,
		     const struct symbol_entry *slot)
{
	if (slot && slot->name_limit)
		symbol_table_add(table, start, size, symbol_entry_name(slot),
				 SYMBOL_GLOBAL | SYMBOL_MANGLED | SYMBOL_STUB);
}

static void add_stubs_in_order(struct symbol_table *table, const struct elf_section *section,
			       const struct plt_shape *shape, bool has_header,
			       const struct symbol_table *slots)
{
	uint64_t size = shape->stub_size, offset = has_header ? shape->header_size : 0;

	// Linker options can make stubs longer, and then it takes their code to tell them apart.
	if (!section || (section->size - offset) / size - slots->count > 2)
		return;
	if (has_header)
		symbol_table_add(table, section->address, offset, TEXT(".plt"), 0);
	for (size_t i = 0; i < slots->count; i++)
		add_stub(table, section->address + offset + i * size, size, &slots->items[i]);
}

// x86-64 calls the functions whose address is also taken through stubs that are in no order. Each
// has a `jmp *slot(%rip)`.
static void add_unordered_stubs(const struct elf *binary, struct symbol_table *table)
{
	const struct elf_section *stubs = elf_section_named(binary, ".plt.got");
	const struct elf_section *relocations = elf_section_named(binary, ".rela.dyn");
	struct symbol_table slots = { 0 }, none = { 0 };
	const size_t jump_size = 6;

	if (binary->machine != EM_X86_64 || !stubs || !relocations || stubs->entry_size < jump_size)
		return;
	read_slots(binary, relocations, &none, &slots);
	for (uint64_t at = 0; bytes_contain(stubs->content, at, stubs->entry_size);
	     at += stubs->entry_size) {
		const uint8_t *code = stubs->content.data + at;
		const uint8_t *jump = memmem(code, (size_t)stubs->entry_size - 4, "\xff\x25", 2);

		if (!jump)
			continue;
		uint64_t slot = stubs->address + at + (size_t)(jump - code) + jump_size +
				(uint64_t)sign_extend(load_u32(jump + 2, false), 32);

		add_stub(table, stubs->address + at, stubs->entry_size,
			 symbol_table_find(&slots, slot));
	}
	vector_deinit(&slots);
}

void elf_read_stubs(const struct elf *binary, const struct symbol_table *functions,
		    struct symbol_table *table)
{
	const struct elf_section *relocations = elf_section_named(binary, ".rela.plt");
	struct symbol_table slots = { 0 };

	if (relocations || (relocations = elf_section_named(binary, ".rel.plt")))
		read_slots(binary, relocations, functions, &slots);
	for (size_t i = 0; i < ARRAY_LENGTH(plt_shapes); i++) {
		const struct plt_shape *shape = &plt_shapes[i];

		if (shape->machine != binary->machine)
			continue;
		add_stubs_in_order(table, elf_section_named(binary, ".plt"), shape, true, &slots);
		add_stubs_in_order(table, elf_section_named(binary, ".plt.sec"), shape, false,
				   &slots);
	}
	vector_deinit(&slots);
	add_unordered_stubs(binary, table);
}
