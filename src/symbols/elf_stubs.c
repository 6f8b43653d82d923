// Names the stubs through which a binary calls other binaries.
#include "base/cursor.h"
#include "symbols/elf_symbol_section.h"
#include "symbols/elf_symbols.h"

// The PLT is a header and then one stub for each slot of the GOT, in order.
static const struct plt_shape {
	uint16_t machine;
	uint8_t header_size, stub_size;
	uint8_t trailer_size; // of the stub for TLS descriptors, which may follow
} plt_shapes[] = {
	{ EM_X86_64, 16, 16, 16 },   { EM_386, 16, 16, 0 },  { EM_AARCH64, 32, 16, 32 },
	{ EM_ARM, 20, 12, 0 },       { EM_S390, 32, 32, 0 }, { EM_RISCV, 32, 16, 0 },
	{ EM_LOONGARCH, 32, 16, 0 },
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
	if (!section || section->size - offset - slots->count * size > shape->trailer_size)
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
