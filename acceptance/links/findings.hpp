#pragma once

#include <span>

#include "acceptance/links/explain.hpp"

namespace shakedown {

// Puts explanations into words. What it is given must outlive it.
class LinkFindings {
 public:
  LinkFindings(const Run& run, const Matcher& matcher, const Wiring& wiring, std::span<const FigureVerdict> figures)
      : run_(run), matcher_(matcher), wiring_(wiring), figures_(figures) {}

  // The figures must still have their own values, and not those of their retests. The example is held against a
  // criterion that it misses, unless `by_fleet`.
  Blame of(const LinkSet& set, const Explanation& explanation, bool by_fleet = false) const;

 private:
  Finding about_example(const LinkSet& set, const Explanation& explanation, bool by_fleet) const;
  std::string names_of(std::span<const std::uint32_t> nodes) const;
  std::string nodes_on(std::uint32_t leaf) const;

  const Run& run_;
  const Matcher& matcher_;
  const Wiring& wiring_;
  std::span<const FigureVerdict> figures_;
};

// For each cause that these findings can have.
std::string link_headline(const std::string& cause);

// For a node at the end of a bad link, if no good link clears it.
Finding suspect_finding(const Finding& fault, const std::string& partner);

}  // namespace shakedown
