library_sources += files(
  'address_space.c', 'binary.c', 'build_id.c', 'debuginfod.c', 'demangle.c', 'dwarf_files.c',
  'dwarf_places.c', 'elf.c', 'elf_extract.c', 'elf_stubs.c', 'elf_symbols.c', 'evidence.c',
  'jitdump.c', 'load.c', 'load_jit.c', 'load_kernel.c', 'module.c', 'object_file.c', 'pack_read.c',
  'pack_write.c', 'place.c', 'range_index.c', 'resolver.c', 'search.c', 'symbol_lists.c',
  'symbol_table.c', 'unpack.c',
)
