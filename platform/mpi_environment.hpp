#pragma once

#include <map>
#include <string>

// Variables for `mpirun`. Each is spelt for Open MPI 4 and for 5.
namespace shakedown {

// MPICH does all this by default.
inline const std::map<std::string, std::string> kLauncherEnvironment{
    // Ranks pin themselves, within the CPUs that they inherit. A launcher that binds them may ignore that mask.
    {"OMPI_MCA_hwloc_base_binding_policy", "none"},
    {"PRTE_MCA_hwloc_default_binding_policy", "none"},
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};

// The launcher keeps to this node, even inside an allocation. Open MPI 5's (PRTE) will not start if it is confined to
// loopback, but with one host it has nobody to talk to.
inline const std::map<std::string, std::string> kThisNodeOnly{{"OMPI_MCA_ras", "^slurm,tm,gridengine,lsf"},
                                                              {"OMPI_MCA_orte_default_hostfile", "none"},
                                                              {"OMPI_MCA_plm_rsh_agent", "false"},
                                                              {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                                              {"PRTE_MCA_ras", "^slurm,pbs,gridengine,lsf"},
                                                              {"PRTE_MCA_plm_ssh_agent", "false"},
                                                              {"HYDRA_RMK", "user"},
                                                              {"HYDRA_LAUNCHER", "fork"},
                                                              {"HYDRA_IFACE", "lo"}};

// The ranks open no adapter.
inline const std::map<std::string, std::string> kSharedMemoryOnly{{"OMPI_MCA_pml", "ob1"},
                                                                  {"OMPI_MCA_btl", "self,vader"},
                                                                  {"OMPI_MCA_osc", "^ucx"},
                                                                  {"OMPI_MCA_coll", "^hcoll,ucc"},
                                                                  {"UCX_TLS", "self,sm"}};

}  // namespace shakedown
