library_sources += files(
  'c_type.c', 'calls.c', 'conversion.c', 'evaluate.c', 'memory_conversion.c', 'parser.c', 'plan.c',
  'print.c', 'printk.c', 'term.c', 'tokens.c', 'tracepoint.c', 'tracing_data.c',
)
