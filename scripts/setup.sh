# shellcheck shell=bash
# Sourced by the other scripts: the one list of Debian packages, the fall-back on conda-forge, and how to build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$root/build
build_path=$PATH
build_options=()
declare -A packages=(
  [build]="g++ cmake ninja-build pkg-config libhwloc-dev libhdf5-dev libcli11-dev libhwy-dev
           libtomlplusplus-dev libfmt-dev nlohmann-json3-dev libpugixml-dev libxxhash-dev zlib1g-dev libre2-dev libssl-dev"
  [mpi]="libopenmpi-dev openmpi-bin"
  [test]="libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev python3-h5py python3-pandas qemu-user gfortran
          environment-modules libfuse3-dev fuse3 chromium chromium-driver python3-selenium poppler-utils fonts-liberation
          fonts-dejavu-core libxml2-utils prometheus iproute2 python3-pytest man-db"
  [cluster]="slurmctld slurmd slurm-client slurm-wlm-basic-plugins slurmdbd slurm-wlm-mysql-plugin munge mariadb-server
             gridengine-master gridengine-exec gridengine-client openssh-server procps faketime python3-pytest-xdist"
  [lint]="clang-tidy-22 clang-format-22 libomp-22-dev mypy shellcheck git python3-venv"
  [aarch64]="g++-aarch64-linux-gnu"
)

# Status 2, since 0, 1 and 3 are verdicts.
give_up() {
  echo "shakedown set-up: $*" >&2
  exit 2
}

# missing_packages GROUP... lists those of Debian's that are not installed. "build" includes "mpi", unless the site's is used.
missing_packages() {
  local group package
  [[ " $* " != *" build "* || -n ${SHAKEDOWN_MPICXX:-} ]] || set -- "$@" mpi
  for group; do
    for package in ${packages[$group]}; do
      dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || echo "$package"
    done
  done
}

# Clusters have sudo, but not for their users, who must not be asked for a password in vain.
may_be_root() {
  ((EUID == 0)) && return
  command -v sudo >/dev/null || return
  sudo -n true 2>/dev/null || [[ -t 2 && " $(id -Gn) " == *" sudo "* ]]
}

# Older releases, and other systems with apt, lack some of the packages or have them too old.
is_recent_debian() (
  # shellcheck source=/dev/null
  source /etc/os-release 2>/dev/null && [[ ${ID:-} == debian ]] && ((${VERSION_ID:-99} >= 12))
)

# install_packages GROUP...
install_packages() {
  local missing as_root=()
  command -v apt-get >/dev/null || give_up "this needs Debian's packages; docs/building.md says what works without them"
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || give_up "these packages are missing, and there is no sudo: ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  # One unreachable source need not stop us: the installation says whether it mattered.
  "${as_root[@]}" apt-get -q update >&2 </dev/null || true
  # Debian would start each daemon that it installs. The tests start their own, in namespaces.
  (
    if [[ ! -e /usr/sbin/policy-rc.d ]]; then
      trap '"${as_root[@]}" rm /usr/sbin/policy-rc.d' EXIT
      printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" sh -c 'cat >/usr/sbin/policy-rc.d && chmod 755 /usr/sbin/policy-rc.d'
    fi
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get -qy -o DPkg::Lock::Timeout=120 install --no-install-recommends --no-remove "${missing[@]}" >&2 </dev/null
  ) || give_up "could not install ${missing[*]}"
}

# The next build then finds its libraries anew, and compiles everything.
forget_build() {
  rm -rf "$build_dir"/{CMakeCache.txt,CMakeFiles,build.ninja,.ninja_log}
}

# create_environment PREFIX GROUP..., unless it is there and environment.yml has not changed.
create_environment() {
  local prefix=$1 wanted conda glibc
  wanted=$(if [[ -n ${SHAKEDOWN_MPICXX:-} ]]; then grep -v -e '- openmpi'; else cat; fi <"$root/environment.yml")
  [[ $wanted != "$(cat "$prefix/shakedown.yml" 2>/dev/null)" ]] || return 0

  conda=$(type -P micromamba "${MAMBA_EXE:-mamba}" "${CONDA_EXE:-conda}" | head -n 1) || true
  [[ -n $conda ]] || give_up "cannot get a compiler and libraries here. Any one of these will do:
  - put micromamba, mamba or conda on PATH; they need no root, and your site may have a module such as miniforge
  - on Debian 12, have root install: $(missing_packages "${@:2}" | xargs)
  - unpack a bundle, which scripts/bundle makes on another machine
See docs/building.md."

  echo "Installing environment.yml from conda-forge into $prefix with $conda (about 2 GB)" >&2
  forget_build
  rm -rf "$prefix"
  { mkdir -p "$build_dir" && echo "$wanted" >"$build_dir/environment.yml"; } || give_up "cannot write to $build_dir"
  # Solving for glibc 2.28 lets the program run on nodes whose system is older than this one.
  glibc=$(getconf GNU_LIBC_VERSION | sed 's/.* //; a 2.28' | sort -V | head -n 1)
  CONDA_OVERRIDE_GLIBC=$glibc CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$conda" env create --quiet --prefix "$prefix" --file "$build_dir/environment.yml" >&2 </dev/null ||
    give_up "$conda could not create the environment; without a network, use a bundle (docs/building.md)"
  cp "$build_dir/environment.yml" "$prefix/shakedown.yml"
}

# use_conda GROUP... builds with conda-forge's packages from here on, and sets conda_prefix.
use_conda() {
  build_dir=$root/build-conda${SHAKEDOWN_MPICXX:+-site}
  conda_prefix=$build_dir/environment
  # Its compilers cannot work from a path with spaces or quotes.
  [[ $conda_prefix != *[^[:alnum:]/._+-]* ]] ||
    conda_prefix=$HOME/.cache/shakedown/$(cksum <<<"$build_dir" | cut -d ' ' -f 1)
  create_environment "$conda_prefix" "$@"
  build_path=$conda_prefix/bin:$PATH
  build_options=(-DCMAKE_PREFIX_PATH="$conda_prefix" -DHDF5_ROOT="$conda_prefix"
    -DCMAKE_C_COMPILER="$conda_prefix/bin/gcc" -DCMAKE_CXX_COMPILER="$conda_prefix/bin/g++"
    -DMPI_CXX_COMPILER="$conda_prefix/bin/mpicxx")
}

# provide GROUP... takes them from Debian where that can be done, and otherwise from conda-forge. It sets build_dir.
provide() {
  local source=${SHAKEDOWN_PACKAGES:-} mpicxx=""
  if [[ -n ${SHAKEDOWN_MPICXX:-} ]]; then
    mpicxx=$(type -P "$SHAKEDOWN_MPICXX") || give_up "SHAKEDOWN_MPICXX: there is no program \"$SHAKEDOWN_MPICXX\""
    mpicxx=$(realpath -s "$mpicxx")
    build_dir=$root/build-site
  fi
  if [[ -z $source ]]; then
    source=conda
    if [[ -z $(missing_packages "$@") ]] || { is_recent_debian && may_be_root; }; then source=debian; fi
  fi
  case $source in
    debian) install_packages "$@" ;;
    conda) use_conda "$@" ;;
    *) give_up "SHAKEDOWN_PACKAGES is \"$source\", but must be debian or conda" ;;
  esac
  [[ -n $mpicxx ]] || return 0

  build_options+=(-DMPI_CXX_COMPILER="$mpicxx")
  # conda-forge's linker does not look among the system's libraries, where the MPI has some of its own.
  [[ $source != conda ]] || build_options+=("-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined ${LDFLAGS:-}")
  build_path=$build_path:$(dirname "$mpicxx")
  # CMake would keep the libraries of the MPI that it found first.
  grep -qsx "MPI_CXX_COMPILER:[A-Z]*=$mpicxx" "$build_dir/CMakeCache.txt" || forget_build
}

# tool COMMAND... runs it with the chosen compiler, CMake and MPI on its PATH.
tool() {
  PATH=$build_path "$@"
}

# configure [CMAKE-OPTION...]
configure() {
  tool cmake -S "$root" -B "$build_dir" --preset default --log-level=WARNING "${build_options[@]}" "$@" >&2 ||
    give_up "CMake could not configure the build"
}

# How many compilers to run at once: one for each core, and for each GiB of available memory.
parallel_jobs() {
  awk -v cores="$(env -u OMP_NUM_THREADS nproc)" \
    '/^MemAvailable:/ { fit = int($2 / 1048576); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}

# build TARGET...
build() {
  tool cmake --build "$build_dir" --target "$@" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(parallel_jobs)}" >&2 ||
    give_up "the build failed"
}

# install_into PREFIX builds the program and what goes with it, and installs them.
install_into() {
  # A build that scripts/test configured keeps its settings.
  [[ -f $build_dir/build.ninja ]] || configure -DSHAKEDOWN_TESTS=OFF
  build installable
  # Naming the one component spares install_manifest.txt, which lists the site's own installation.
  tool cmake --install "$build_dir" --component Unspecified --prefix "$1" >/dev/null ||
    give_up "could not install into $1"
}
