#pragma once

#include <span>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// The name by which a criterion asks for the rating.
inline constexpr const char* kRatingMetric = "rating";

// Whether figures of these metrics give a rating.
bool can_be_rated(std::span<const Metric> metrics);

// The mean rates of `nodes` nodes as a rating.
inline double usqcd_rating(double nodes, double dwf, double asqtad) { return nodes * (dwf + asqtad) / 2; }

// The rating of the CPUs and that of the GPUs, where the figures allow them. They come from rating.dwf and
// rating.asqtad, or else from cg.dwf.rate and cg.asqtad.rate in single precision.
std::vector<Rating> work_out_ratings(const Run& run, std::span<const FigureVerdict> figures);

}  // namespace shakedown
