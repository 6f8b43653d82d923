library_sources += files(
  'arch.c',
)
