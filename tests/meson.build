cmocka = dependency('cmocka')
test_paths = [
  '-DTEST_DATA="@0@"'.format(meson.current_source_dir() / 'data'),
  '-DSHARED_DATA="@0@"'.format(meson.project_source_root() / '..' / 'shared'),
]

foreach file : run_command('find', 'unit', '-name', '*_test.c', check: true).stdout().split()
  name = file.substring(5, -2).underscorify()
  test(name, executable(name, file, c_args: test_paths, include_directories: 'unit',
    build_by_default: false, dependencies: [internals_dependency, cmocka]), suite: 'unit', timeout: 120)
endforeach
