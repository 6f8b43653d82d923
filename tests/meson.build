unit_tests = [
  'api/api',
  'arch/arch',
  'base/containers', 'base/digits', 'base/radix', 'base/text',
  'ctf/json', 'ctf/stream', 'ctf/tsdl', 'ctf/write',
  'event/expression',
  'page/bins',
  'pcie/tally', 'pcie/tlp',
  'perf/order', 'perf/recordings', 'perf/reencoding', 'perf/sample_parsing',
  'profile/call_tree', 'profile/folded', 'profile/stack_table',
  'record/event_lookup', 'record/opening', 'record/recorder',
  'report/percent',
  'rtems/events', 'rtems/reader',
  'symbols/jitdump', 'symbols/range_index', 'symbols/resolver', 'symbols/symbol_table',
  'tracedat/reader',
  'tracepoint/print', 'tracepoint/tracing_data',
  'unwind/dwarf_expression', 'unwind/stack',
  'views/latencies', 'views/timeline',
]
command_tests = [
  'command_line', 'convert_perf', 'ctf', 'ctf_export', 'damage', 'limits', 'pack', 'peer_faults', 'pcie',
  'perf_reader', 'perf_text', 'profile', 'record', 'reference', 'report', 'rtems', 'sched',
  'symbols', 'tables', 'tracedat', 'unwind', 'view',
]
fuzzers = [
  'any_file', 'ctf_json', 'ctf_stream', 'ctf_tsdl', 'event_syntax', 'filter_expression', 'pcie_ptt',
  'pcie_text', 'print_format', 'symbol_files',
]

testing = declare_dependency(
  compile_args: [
    '-DTEST_DATA="@0@"'.format(meson.current_source_dir() / 'data'),
    '-DSHARED_DATA="@0@"'.format(meson.project_source_root() / '..' / 'shared'),
  ],
  include_directories: 'unit', link_with: api,
  dependencies: [internals_dependency, dependency('cmocka')])

foreach name : unit_tests
  program = executable(name.underscorify() + '_test', 'unit' / name + '_test.c',
    dependencies: testing, build_by_default: false)
  test(name, program, suite: 'unit', timeout: 120)
endforeach

if not meson.is_cross_build()
  foreach name : command_tests
    test(name, find_program('python3'), args: ['-m', 'unittest', '-v', 'test_' + name],
      workdir: meson.current_source_dir() / 'cli', env: {'CROSSTRACE': command.full_path()},
      depends: command, suite: 'cli', timeout: 900)
  endforeach
endif

if get_option('fuzzers')
  foreach name : fuzzers
    executable('fuzz_' + name, 'fuzz' / name + '.c', link_args: '-fsanitize=fuzzer', dependencies: testing)
  endforeach
endif
