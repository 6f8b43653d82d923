# What is installed beside the command.

shared = shared_library('crosstrace', link_whole: api, dependencies: internals_dependency,
  link_args: '-Wl,--version-script=' + (meson.current_source_dir() / 'exports.map'),
  link_depends: 'exports.map', version: meson.project_version(), install: true)

# One object in which all but the xt_ names are local, so that none can clash with a program's.
sealed = custom_target('sealed', input: [api, internals], output: 'crosstrace.o',
  command: [find_program('seal-archive'), '@INPUT@', '@OUTPUT@', cc.cmd_array()])
static_library('crosstrace', sealed, install: true)

install_headers('../include/crosstrace/crosstrace.h', subdir: 'crosstrace')
import('pkgconfig').generate(shared, libraries_private: libraries,
  description: 'Reads perf.data, trace.dat, CTF and RTEMS traces')

install_data('completion.bash', rename: 'crosstrace',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('completion.zsh', rename: '_crosstrace',
  install_dir: get_option('datadir') / 'zsh/vendor-completions')

if meson.can_run_host_binaries() and not meson.is_cross_build()
  custom_target('manual', output: 'crosstrace.1', capture: true,
    command: [find_program('../tools/reference'), 'man', command],
    install: true, install_dir: get_option('mandir') / 'man1')
endif
