// The symbols of an ELF file, by ELF address. The table borrows their names from the file.
#pragma once

#include "symbols/elf.h"
#include "symbols/symbol_table.h"

// Adds those of `file`'s SHT_SYMTAB or SHT_DYNSYM section; false if it has no such section.
// `binary` is the file that ran, which is another if `file` holds only debug information.
bool elf_read_symbols(const struct elf *file, uint32_t section_type, const struct elf *binary,
		      struct symbol_table *table);
// Adds the PLT's entries, named after the functions that they call. `functions` is sorted.
void elf_read_stubs(const struct elf *binary, const struct symbol_table *functions,
		    struct symbol_table *table);
