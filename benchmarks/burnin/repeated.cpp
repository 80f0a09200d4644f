#include "benchmarks/burnin/repeated.hpp"

#include <fmt/format.h>

#include <ranges>

namespace shakedown::burnin {

void Repeated::load(std::uint64_t seed) {
  seed_ = seed;
  results_.clear();
  first_.reset();
  inputs_.clear();
  make_inputs(seed);
  if (start()) check_results();
}

void Repeated::step(Meter& meter) {
  results_.clear();
  work(meter);
  check_results();
}

void Repeated::check_results() {
  std::vector<Seal> seals;
  Digest digest;
  for (const Region& result : results())
    digest.merge(seals.emplace_back(Seal{result, sweeper_.digest(result.bytes)}).digest);
  if (!first_) first_ = digest;
  if (digest != *first_) fail(fmt::format("{} gave another result when repeated", name_), digest.bits_unlike(*first_));
  results_ = std::move(seals);
}

void Repeated::audit() {
  check(results_);
  check(inputs_);
}

// A result from damaged inputs is the fault of the memory that held them.
void Repeated::fail(const std::string& what, std::uint64_t bits) const {
  check(inputs_);
  throw Mismatch(what, seed_, bits);
}

// Backwards, so that what is replaced first is left unwatched for the least time.
void Repeated::check(const std::vector<Seal>& seals) const {
  for (const auto& [region, digest] : std::views::reverse(seals))
    if (const Digest now = sweeper_.digest(region.bytes); now != digest)
      throw Mismatch(fmt::format("{} of {} changed in memory", region.name, name_), seed_, now.bits_unlike(digest),
                     region.bytes.data());
}

}  // namespace shakedown::burnin
