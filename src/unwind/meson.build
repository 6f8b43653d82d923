library_sources += files(
  'cfi.c',
  'code/arm.c', 'code/arm64.c', 'code/arm_evidence.c', 'code/follow.c', 'code/path.c',
  'code/powerpc.c', 'code/riscv64.c', 'code/s390x.c',
  'dwarf_expression.c', 'exidx.c', 'rule_cache.c', 'signal_trampoline.c', 'stack.c', 'walk.c',
)
