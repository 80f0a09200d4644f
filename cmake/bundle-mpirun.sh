#!/bin/bash
# The bundle's Open MPI, told where it has been unpacked.
self=$(realpath "$0")
runtime=${self%/*/*}/runtime
export OPAL_PREFIX=$runtime PRTE_PREFIX=$runtime PMIX_PREFIX=$runtime
[[ ${1:-} != --daemon ]] || exec "$runtime/bin/prted" "${@:2}"

# libibverbs would load only the drivers that the node's own rdma-core lists.
for driver in "$runtime"/lib/lib*-rdmav*.so; do
  driver=${driver##*/lib}
  drivers+=${drivers:+:}${driver%-rdmav*}
done
export RDMAV_DRIVERS=${RDMAV_DRIVERS:-$drivers}

# Open MPI puts its prefix, unquoted, into the command that ssh takes to other nodes. So it gets a plain name for the
# prefix, good on this node only, and its daemons start through this script. srun involves no shell.
if [[ $runtime == *[^[:alnum:]/._+-]* && -z ${SLURM_JOB_ID:-} ]]; then
  exec 9<"$runtime"
  OPAL_PREFIX=/proc/$$/fd/9 PRTE_PREFIX=/proc/$$/fd/9 PMIX_PREFIX=/proc/$$/fd/9
  export PRTE_MCA_prte_launch_agent="${self@Q} --daemon"
fi
exec "$runtime/bin/mpirun" -x "OPAL_PREFIX=$runtime" -x "PMIX_PREFIX=$runtime" -x RDMAV_DRIVERS "$@"
