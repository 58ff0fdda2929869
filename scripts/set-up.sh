# shellcheck shell=bash
# Sourced by quickstart and test. `set_up BUILD PURPOSES [MESON OPTIONS]` finds an MPI library that
# works and packages that are new enough, and configures the folder BUILD with them.

conda_prefix=$PWD/build-conda
# Containers have only root, whom Open MPI refuses unless told twice.
((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# The compiler wrapper of an MPI that the user has chosen: by CXX, or by loading a module.
users_wrapper() {
  local wrapper
  wrapper=$(command -v mpicxx) || true
  if [[ ${CXX:-} =~ (^|/)(mpi[^/]*|CC)$ ]]; then
    command -v "$CXX" || echo "$CXX"
  elif [[ -n $wrapper && ! $wrapper =~ ^(/usr)?/bin/ ]]; then
    echo "$wrapper"
  elif [[ -n ${CRAY_MPICH_DIR:-} ]]; then
    command -v CC || true
  fi
}

# Whether the system's library $1 starts two ranks as one job.
runs_two_ranks() {
  local folder sizes
  folder=$(mktemp -d)
  cat >"$folder/size.c" <<'END'
#include <mpi.h>
#include <stdio.h>
int main(void) {
  int size = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  printf("%d", size);
  return MPI_Finalize();
}
END
  "mpicc.$1" "$folder/size.c" -o "$folder/size" && sizes=$(
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
      timeout 60 "mpiexec.$1" -n 2 "$folder/size" </dev/null
  )
  rm -r "$folder"
  [[ ${sizes:-} == *2*2* ]]
}

# Sets `mpi` to the pkg-config name of the first that works.
find_systems_mpi() {
  local library
  for library in mpich:mpich openmpi:ompi-c; do
    scripts/install-packages "${library%:*}" || exit
    command -v "mpicc.${library%:*}" >/dev/null || continue
    runs_two_ranks "${library%:*}" && mpi=${library#*:} && return
    echo "The system's ${library%:*} cannot run a job of two ranks, so another MPI is tried."
  done
  echo "The system has no MPI library that works."
  return 1
}

# With a `wrapper`, the environment gets no MPI of its own.
make_conda_environment() {
  local conda packages unwanted=${wrapper:+/- mpi/d;}
  conda=$(type -P micromamba "$HOME/.local/bin/micromamba" "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}") || true
  conda=${conda%%$'\n'*}
  if [[ -z $conda ]]; then
    echo "conda-forge has all that is needed. This installs micromamba as you, and goes on with it:"
    echo "  bash <(curl -L https://micro.mamba.pm/install.sh) && $0"
    exit 2
  fi
  echo "Going on with conda-forge's packages, in $conda_prefix."
  # The system's pkg-config stays the first on the path, since Cray's wrappers call it.
  [[ -z $wrapper ]] || ! command -v pkg-config >/dev/null || unwanted+='/- pkg-config/d;'
  mapfile -t packages < <(sed -n "$unwanted /^dependencies:/,\$ s/^  - \([^ ]*\).*/\1/p" environment.yml)
  "$conda" create --yes --prefix "$conda_prefix" --override-channels --channel conda-forge "${packages[@]}"
  touch "$conda_prefix/complete"
}

enter_conda_environment() {
  local script
  export CONDA_PREFIX=$conda_prefix PATH=$conda_prefix/bin:$PATH
  # Only Meson is told of these, since a site's wrapper may need PKG_CONFIG_PATH as it is.
  conda_options=("--pkg-config-path=$conda_prefix/lib/pkgconfig,$conda_prefix/share/pkgconfig")
  set +u
  for script in "$conda_prefix"/etc/conda/activate.d/*.sh; do
    # shellcheck disable=SC1090
    [[ ! -f $script ]] || source "$script" >/dev/null
  done
  set -u
  # A site's wrapper is to call the compiler that these packages were built for.
  export MPICH_CXX=${MPICH_CXX:-c++} OMPI_CXX=${OMPI_CXX:-c++} I_MPI_CXX=${I_MPI_CXX:-c++}
  # conda's linker does not see the system's libraries, which a site's MPI needs. The loader does.
  [[ -z $wrapper ]] || export LDFLAGS="${LDFLAGS:-} -Wl,--allow-shlib-undefined"
  wrapper=${wrapper:-$conda_prefix/bin/mpicxx}
}

set_up() {
  local build=$1 purposes wrapper mpi='' is_new=true conda_options=()
  read -r -a purposes <<<"$2"
  shift 2
  wrapper=$(users_wrapper)
  # A folder keeps its MPI, unless this script chose that, and the user has loaded another since.
  if [[ -f $build/build.ninja ]]; then
    is_new=false
    if [[ -n $wrapper && -f $build/mpi-chosen && $(<"$build/mpi-chosen") != "$wrapper" ]]; then
      echo "$build was made for another MPI. It is moved aside, and made anew."
      mv -T "$build" "$(mktemp -d "$build-earlier-XXX")"
      is_new=true
    fi
  fi
  [[ -z $wrapper ]] || ! $is_new || echo "Using the MPI of $wrapper."

  if [[ ! -f $conda_prefix/complete ]]; then
    scripts/install-packages "${purposes[@]}"
    if $is_new && ! { scripts/check-versions && { [[ -n $wrapper ]] || find_systems_mpi; }; }; then
      make_conda_environment
    fi
  fi
  [[ ! -f $conda_prefix/complete ]] || enter_conda_environment

  if $is_new; then
    [[ -z $wrapper ]] || export CXX=$wrapper
    # Compiling several files as one halves the wait.
    scripts/configure "$build" -Dmpi="${mpi:-compiler}" --unity on -Dunity_size=13 \
      "${conda_options[@]}" "$@"
    echo "${mpi:-$wrapper}" >"$build/mpi-chosen"
  else
    scripts/configure "$build" "$@"
  fi
}
