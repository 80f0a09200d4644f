#pragma once

#include "harness/scheduler.hpp"

// What OpenPBS and Torque still have in common.
namespace shakedown {

// Name, walltime, queue and account; never rerun, and no output for the server to deliver late.
Words pbs_options(const JobRequest& request);

// From a job's letter and comment. Nothing for one that has ended.
std::optional<ListedJob> pbs_job(const std::string& id, const std::string& name, const std::string& letter,
                                 const std::string& comment);

// From a list such as "down,offline".
NodeState pbs_node(const std::string& state, const std::string& note, const std::string& cores);

}  // namespace shakedown
