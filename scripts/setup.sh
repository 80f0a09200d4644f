# shellcheck shell=bash
# Sourced by the other scripts: the one list of Debian packages, and how to install and build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
declare -A packages=(
  [build]="g++ cmake ninja-build pkg-config libopenmpi-dev openmpi-bin libhwloc-dev libhdf5-dev libcli11-dev libhwy-dev
           libtomlplusplus-dev libfmt-dev nlohmann-json3-dev libpugixml-dev libxxhash-dev zlib1g-dev libre2-dev libssl-dev"
  [test]="libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev python3-h5py python3-pandas qemu-user gfortran
          environment-modules libfuse3-dev fuse3 chromium chromium-driver python3-selenium poppler-utils fonts-liberation
          fonts-dejavu-core libxml2-utils prometheus iproute2 python3-pytest"
  [cluster]="slurmctld slurmd slurm-client slurm-wlm-basic-plugins slurmdbd slurm-wlm-mysql-plugin munge mariadb-server
             gridengine-master gridengine-exec gridengine-client openssh-server procps faketime python3-pytest-xdist"
  [lint]="clang-tidy-22 clang-format-22 libomp-22-dev shellcheck git python3-venv"
  [aarch64]="g++-aarch64-linux-gnu"
)

# Status 2, since 0, 1 and 3 are verdicts.
give_up() {
  echo "shakedown set-up: $*" >&2
  exit 2
}

# install_packages GROUP...
install_packages() {
  local group package missing=() as_root=()
  command -v apt-get >/dev/null || give_up "this is not Debian; docs/building.md shows how to build with conda-forge"
  for group; do
    for package in ${packages[$group]}; do
      dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      give_up "these packages are missing, and there is no sudo: ${missing[*]}; docs/building.md shows how to do without root"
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

# configure [CMAKE-OPTION...]
configure() {
  cmake -S "$root" --preset default --log-level=WARNING "$@" >&2 || give_up "CMake could not configure the build"
}

# How many compilers to run at once: one for each core, and for each GiB of available memory.
parallel_jobs() {
  awk -v cores="$(env -u OMP_NUM_THREADS nproc)" \
    '/^MemAvailable:/ { fit = int($2 / 1048576); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}

# build TARGET
build() {
  cmake --build "$root/build" --target "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(parallel_jobs)}" >&2 ||
    give_up "the build failed"
}
