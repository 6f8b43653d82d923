library_sources += files(
  'arena.c', 'buffer.c', 'compression.c', 'diagnostics.c', 'error.c', 'escape.c', 'input.c',
  'memory.c', 'names.c', 'output.c', 'pointing.c', 'ranges.c', 'table.c', 'text.c',
)
