cmocka = dependency('cmocka')
test_paths = [
  '-DTEST_DATA="@0@"'.format(meson.current_source_dir() / 'data'),
  '-DSHARED_DATA="@0@"'.format(meson.project_source_root() / '..' / 'shared'),
]

foreach file : run_command('find', 'unit', '-name', '*_test.c', check: true).stdout().split()
  name = file.substring(5, -2).underscorify()
  test(name, executable(name, file, c_args: test_paths, include_directories: 'unit',
    build_by_default: false, link_with: api, dependencies: [internals_dependency, cmocka]), suite: 'unit', timeout: 120)
endforeach

if not meson.is_cross_build()
  python = find_program('python3')
  foreach file : run_command('find', 'cli', '-name', 'test_*.py', check: true).stdout().split()
    test(file.substring(9, -3), python, args: ['-m', 'unittest', '-v', file.substring(4, -3)],
      workdir: meson.current_source_dir() / 'cli', env: {'CROSSTRACE': command.full_path()},
      depends: command, suite: 'cli', timeout: 900)
  endforeach
endif

if get_option('fuzzers')
  foreach file : run_command('find', 'fuzz', '-name', '*.c', check: true).stdout().split()
    executable('fuzz_' + file.substring(5, -2), file, c_args: test_paths, include_directories: 'unit',
      link_args: '-fsanitize=fuzzer', dependencies: [internals_dependency, cmocka])
  endforeach
endif
