project('crosstrace', 'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'optimization=2', 'debug=false'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DCROSSTRACE_VERSION="@0@"'.format(meson.project_version()),
  '-Wconversion', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wundef',
  language: 'c',
)

optional_libraries = {
  'ELFUTILS': dependency('libdw', required: get_option('elfutils')),
  'DEBUGINFOD': dependency('libdebuginfod', required: get_option('debuginfod'))
    .partial_dependency(compile_args: true),
  'DEMANGLE': cc.find_library('iberty', required: get_option('demangle')),
  'LZMA': dependency('liblzma', required: get_option('lzma')),
  'ZSTD': dependency('libzstd', required: get_option('zstd')),
  'ZLIB': dependency('zlib', required: get_option('zlib')),
  'JSON': dependency('json-c', required: get_option('json')),
  'SQLITE': dependency('sqlite3', required: get_option('sqlite')),
}
libraries = [dependency('threads'), cc.find_library('m')]
foreach name, library : optional_libraries
  add_project_arguments('-DHAVE_@0@=@1@'.format(name, library.found().to_int()), language: 'c')
  libraries += library
endforeach

edition = get_option('edition')
add_project_arguments('-DHAVE_VIEWS=@0@'.format((edition != 'recorder').to_int()),
  '-DFULL_EDITION=@0@'.format((edition == 'full').to_int()), language: 'c')

includes = include_directories('include', 'src')
library_sources = []
foreach folder : [
  'base', 'arch', 'event', 'tracepoint', 'symbols', 'unwind', 'formats', 'pipeline', 'views',
  'record', 'cli',
]
  subdir('src' / folder)
endforeach

page = custom_target(output: 'page_text.c', depfile: 'page_text.d',
  command: [find_program('web/bundle'), '@OUTPUT@', '@DEPFILE@'])

internals = static_library('crosstrace-internal', library_sources, page,
  include_directories: includes, dependencies: libraries, gnu_symbol_visibility: 'hidden')
internals_dependency = declare_dependency(link_with: internals, include_directories: includes,
  dependencies: libraries)

api = static_library('crosstrace-api', 'src/api/event.c', 'src/api/trace.c',
  dependencies: internals_dependency, gnu_symbol_visibility: 'hidden')

command = executable('crosstrace', command_sources, dependencies: internals_dependency, install: true)

if get_option('library')
  subdir('packaging')
endif
if get_option('tests')
  subdir('tests')
endif
