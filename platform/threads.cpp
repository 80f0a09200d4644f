#include "platform/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <exception>
#include <map>

#include "platform/input_error.hpp"

namespace shakedown {

std::vector<Core> share_of_cores(std::span<const Core> cores, int rank, int ranks) {
  const std::size_t each = std::max<std::size_t>(1, cores.size() / ranks);
  const auto share = cores.subspan(rank * cores.size() / ranks, each);
  return {share.begin(), share.end()};
}

std::vector<Core> cores_of_rank(const Topology& topology, const Communicator& ranks) {
  // A launcher gives ranks either the same cores or disjoint ones, so the first core tells who shares with whom.
  const Communicator sharers = ranks.same_node().split(topology.cores().front().cpu);
  return share_of_cores(topology.cores(), sharers.rank(), sharers.size());
}

std::vector<Core> first_in_each_domain(std::span<const Core> cores, std::size_t most) {
  std::map<int, std::size_t> seen;
  std::vector<Core> kept;
  for (const Core& core : cores)
    if (++seen[core.domain] <= most) kept.push_back(core);
  return kept;
}

void check_thread_limit(int threads) {
  if (omp_get_thread_limit() < threads)
    throw InputError("OMP_THREAD_LIMIT is {}, but {} threads are needed, one to a core; unset it",
                     omp_get_thread_limit(), threads);
}

void pin_threads(const Topology& topology, std::span<const Core> cores) {
  const int wanted = static_cast<int>(cores.size());
  check_thread_limit(wanted);
  omp_set_dynamic(0);
  omp_set_num_threads(wanted);
  std::exception_ptr failure;
#pragma omp parallel
  try {
    if (omp_get_num_threads() != wanted)
      throw InputError("OpenMP gave {} threads for {} cores; check the OMP_ variables", omp_get_num_threads(), wanted);
    topology.pin_this_thread(cores[omp_get_thread_num()]);
  } catch (...) {
#pragma omp critical
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

void dismiss_threads(const Topology& topology) {
  omp_pause_resource_all(omp_pause_soft);
  topology.unpin_this_thread();
}

}  // namespace shakedown
