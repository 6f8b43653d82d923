// Any bytes, as an ELF file, a kallsyms, a perf-PID.map and a jitdump.
#include "symbols/build_id.h"
#include "symbols/elf_symbols.h"
#include "symbols/jitdump.h"
#include "symbols/symbol_lists.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_elf(struct bytes bytes, struct symbol_table *table)
{
	static const char *const sections[] = { ".eh_frame", ".debug_info", NULL };
	struct symbol_table stubs = { 0 };
	AUTO_BUFFER extract = { 0 };
	struct build_id id;
	AUTO_ELF elf;

	if (!elf_init(&elf, bytes))
		return;
	build_id_of(&elf, &id);
	elf_read_symbols(&elf, SHT_SYMTAB, &elf, table);
	elf_read_symbols(&elf, SHT_DYNSYM, &elf, table);
	symbol_table_sort(table);
	elf_read_stubs(&elf, table, &stubs);
	symbol_table_merge(table, &stubs);
	vector_deinit(&stubs);
	error_destroy(elf_extract(&elf, sections, &extract));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct text text = { (const char *)data, size };
	struct kallsyms_index index = { 0 };
	struct symbol_table table = { 0 };
	struct jitdump dump = { 0 };
	AUTO_BUFFER names = { 0 };

	read_as_elf(bytes_of_text(text), &table);
	kallsyms_read(text, &table, &index);
	kallsyms_read_module(&index, TEXT("[a]"), &table);
	perf_map_read(text, &table);
	jitdump_read(bytes_of_text(text), &dump, &table);
	symbol_table_sort(&table);
	vector_each(entry, &table) {
		const struct symbol_entry *found = symbol_table_find(&table, entry->start + 1);

		if (found)
			symbol_table_spell(&table, found, &names);
	}
	jitdump_deinit(&dump);
	kallsyms_index_deinit(&index);
	vector_deinit(&table);
	return 0;
}
