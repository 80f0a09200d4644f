#pragma once

#include <memory>
#include <optional>
#include <string>

#include "harness/scheduler.hpp"

namespace shakedown {

// The one that site.scheduler names. Throws InputError.
std::unique_ptr<Scheduler> make_scheduler(const Site& site);

// Whether it is one of those that detect_batch_system() can find.
bool is_batch_system(const std::string& name);

// The name of the batch system that answers on this host. Commands that are merely installed do not count.
std::optional<std::string> detect_batch_system();

// Each is defined in its own file and listed in list.cpp.
std::unique_ptr<Scheduler> make_slurm(const Site& site);
std::unique_ptr<Scheduler> make_pbs(const Site& site);
std::unique_ptr<Scheduler> make_torque(const Site& site);
std::unique_ptr<Scheduler> make_moab(const Site& site);
std::unique_ptr<Scheduler> make_grid_engine(const Site& site);
std::unique_ptr<Scheduler> make_lsf(const Site& site);
std::unique_ptr<Scheduler> make_custom(const Site& site);
std::unique_ptr<Scheduler> make_ssh(const Site& site);
std::unique_ptr<Scheduler> make_allocation(const Site& site);
std::unique_ptr<Scheduler> make_local(const Site& site);

// The nodes of the batch job that this process is in, each once; none outside a job.
Words allocation_nodes();

}  // namespace shakedown
