library_sources += files(
  'binaries.c', 'build_id_cache.c', 'cpu_set.c', 'description.c', 'event_lookup.c', 'event_names.c',
  'event_syntax.c', 'event_terms.c', 'events.c', 'host.c', 'kernel_calls.c', 'ledger.c',
  'listing.c', 'opening.c', 'plan.c', 'pmu.c', 'ptt.c', 'recorder.c', 'recording_file.c',
  'refusal.c', 'ring.c', 'rings.c', 'rtems.c', 'snapshot_kernel.c', 'snapshot_threads.c',
  'summary.c', 'target.c', 'tracefs.c', 'waiting.c', 'workload.c',
)
