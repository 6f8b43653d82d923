library_sources += files(
  'event.c', 'expression.c', 'expression_tree.c', 'field.c', 'sample.c', 'trace.c',
)
