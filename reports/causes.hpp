#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "acceptance/judgement.hpp"

// The findings of all nodes, gathered so that a rare one is not lost among ten thousand of another kind.
namespace shakedown {

// A finding that several nodes may have word for word.
struct SharedFinding {
  const Finding* finding;
  std::vector<std::string> nodes;
};

// The findings that have the same headline and weight.
struct Cause {
  bool on_hosts = true;            // not on the cluster or the scheduler
  std::vector<std::string> nodes;  // each once
  std::vector<SharedFinding> findings;

  const Finding& first() const { return *findings.front().finding; }
  Verdict verdict() const { return first().verdict; }
  // "FAIL", "INCOMPLETE", "waived", "advisory" or "note".
  std::string status() const;
  // How many of its findings to tell in full, given room for `most`: all, or else a few as examples.
  std::size_t told(std::size_t most) const;
};

// The gravest first; among equals wrong answers, then what most nodes have. They point into the judgement.
std::vector<Cause> causes_of(const Judgement& judgement);

// How many findings of each cause can be told in full, if about `most` can be in all. At least one.
std::size_t findings_each(std::span<const Cause> causes, std::size_t most);

}  // namespace shakedown
