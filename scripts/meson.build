# The first python3 on the path is not always the one that has the packages: Meson's is likelier.
python = '/usr/bin/env python3'
meson_path = find_program('meson', 'python3').full_path()
foreach name : [fs.parent(meson_path) / 'python3', '/usr/bin/python3', 'python3']
  candidate = find_program(name, required: false)
  if python.startswith('/usr/bin/env') and candidate.found()
    if run_command(candidate, '-c', 'import jinja2, matplotlib, scipy', check: false).returncode() == 0
      python = candidate.full_path()
    endif
  endif
endforeach
python_has_packages = not python.startswith('/usr/bin/env')
# If the packages are that Python's own, no other NumPy on a user's path may displace them.
if python_has_packages
  isolated = run_command(python, '-I', '-c', 'import jinja2, matplotlib, scipy', check: false)
  python += isolated.returncode() == 0 ? ' -I' : ''
endif

tools = ['compare', 'plot', 'sweep']
tool_template = files('tool.py.in')
package_folder = get_option('datadir') / 'barrier-bench'
caches = []
foreach package : ['', 'files', 'plot', 'reports', 'statistics', 'sweep']
  caches += package / '__pycache__'
endforeach
install_subdir('barrier_tools', install_dir: package_folder,
               exclude_files: 'quickstart.py', exclude_directories: caches)
foreach tool : tools
  configure_file(
    input: tool_template,
    output: 'barrier-' + tool,
    configuration: {'PYTHON': python, 'TOOL': tool, 'PACKAGE_FOLDER': '..' / package_folder},
    install_dir: get_option('bindir'),
    install_mode: 'rwxr-xr-x',
  )
endforeach
# The measuring part of scripts/quickstart, which is not installed.
configure_file(
  input: tool_template,
  output: 'quickstart',
  configuration: {'PYTHON': python, 'TOOL': 'quickstart', 'PACKAGE_FOLDER': meson.current_source_dir()},
)
