#pragma once

#include <string>
#include <vector>

#include "benchmarks/context.hpp"
#include "platform/input_error.hpp"

namespace shakedown {

// What reaches this rank's sink.
inline std::vector<Measurement> measure(const Benchmark& benchmark, const Facts& given = {},
                                        const Communicator& ranks = {}) {
  std::vector<Measurement> measurements;
  run_benchmark(benchmark, Arguments(benchmark.parameters, given), ranks,
                {.record = [&](const Measurement& measurement) { measurements.push_back(measurement); }});
  return measurements;
}

// The message of the InputError that measure() throws.
inline std::string refusal(const Benchmark& benchmark, const Facts& given = {}, const Communicator& ranks = {}) try {
  measure(benchmark, given, ranks);
  return "nothing was refused";
} catch (const InputError& error) {
  return error.what();
}

// A benchmark of the one metric "toy.rate".
inline Benchmark toy(const std::function<void(Context&)>& run) {
  return {.name = "toy", .parameters = {kThreads, kSeconds}, .metrics = {{.name = "toy.rate"}}, .run = run};
}

}  // namespace shakedown
