#include "harness/commands/earlier_runs.hpp"

#include <algorithm>
#include <set>
#include <system_error>
#include <tuple>

#include "acceptance/baseline.hpp"
#include "harness/run_directory.hpp"
#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

bool is_run(const fs::path& folder) {
  std::error_code unreadable;
  const RunDirectory directory(folder);
  return fs::exists(directory.results(), unreadable) || unreadable || directory.holds_run();
}

// Runs may be filed by year and month. An unreadable folder is given as a run, so that reading it fails aloud.
// NOLINTNEXTLINE(misc-no-recursion)
void search(const fs::path& folder, int depth, std::vector<fs::path>& found, std::vector<fs::path>* unfinished) {
  std::error_code failure;
  std::vector<fs::path> entries(fs::directory_iterator(folder, failure), {});
  if (failure) found.push_back(RunDirectory(folder).results());
  std::ranges::sort(entries);
  for (const fs::path& entry : entries) {
    if (entry.filename().string().starts_with('.')) continue;
    if (!fs::is_directory(entry, failure)) {
      if (entry.extension() == ".h5") found.push_back(entry);
    } else if (!is_run(entry)) {
      if (depth > 0) search(entry, depth - 1, found, unfinished);
    } else if (const fs::path results = RunDirectory(entry).results(); fs::exists(results, failure) || failure) {
      found.push_back(results);
    } else if (unfinished) {
      unfinished->push_back(entry);
    }
  }
}

}  // namespace

fs::path results_of(const fs::path& run) {
  std::error_code unreadable;
  if (!fs::is_directory(run, unreadable)) return run;
  const RunDirectory directory(run);
  if (fs::exists(directory.results(), unreadable) || unreadable) return directory.results();
  if (!directory.holds_run()) throw InputError("{} is not a run directory: it has no results.h5", run.string());
  throw InputError("{} has no results.h5: the run is still going, or its controller was killed; see `shakedown status`",
                   run.string());
}

std::vector<fs::path> find_runs(std::span<const std::string> places, std::vector<fs::path>* unfinished) {
  std::vector<fs::path> found;
  for (const std::string& place : places) {
    std::error_code failure;
    if (!fs::exists(place, failure))
      throw InputError("{}: {}", printable(place), failure ? failure.message() : "no such run or folder");
    if (!fs::is_directory(place, failure) || is_run(place)) {
      found.push_back(results_of(place));
      continue;
    }
    const auto count = [&] { return found.size() + (unfinished ? unfinished->size() : 0); };
    const std::size_t before = count();
    search(place, 2, found, unfinished);
    if (count() == before) throw InputError("{} holds no finished run", printable(place));
  }
  std::set<fs::path> seen;
  std::erase_if(found, [&](const fs::path& file) {
    std::error_code failure;
    const fs::path real = fs::canonical(file, failure);
    return !seen.insert(failure ? file : real).second;
  });
  return found;
}

Baseline load_baseline(std::span<const std::string> places, const Run* judged) {
  // A copy of a run is the same run.
  const auto identity = [](const Run& run) {
    return std::tuple(run.started, run.finished, run.command, run.measurements.size());
  };
  std::set<decltype(identity(Run()))> seen;
  if (judged) seen.insert(identity(*judged));
  BaselineBuilder builder;
  at_place("--baseline", [&] {
    for (const fs::path& file : find_runs(places))
      if (const RunOutline outline = read_outline(file); seen.insert(identity(outline.run)).second)
        builder.add(outline);
  });
  Baseline baseline = builder.finish();
  if (!places.empty() && baseline.runs.empty())
    throw InputError("--baseline: it holds no run but the one being judged");
  return baseline;
}

}  // namespace shakedown
