command_sources = files(
  'buildid_list.c', 'convert.c', 'convert_ctf.c', 'convert_perf.c', 'convert_profile.c',
  'convert_tables.c', 'convert_trace_event.c', 'convert_tracedat.c', 'info.c', 'inputs.c', 'list.c',
  'main.c', 'options.c', 'outcome.c', 'pack.c', 'pcie.c', 'pcie_decode.c', 'perf_file.c',
  'record.c', 'report.c', 'sched.c', 'script.c', 'sql.c', 'terminal.c', 'view.c',
)
