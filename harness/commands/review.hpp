#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

// The commands that read a finished run. They never change it.
namespace shakedown {

// A run, and what is to judge it in place of what it has stored.
struct Review {
  std::string run;  // its directory, or its results.h5
  std::optional<std::string> criteria;
  std::vector<std::string> baseline;
};

int judge_command(const Review& review, bool json);
int report_command(const Review& review, const std::string& format, const std::optional<std::string>& output);
// Prints criteria that the run's healthy nodes meet. `margin` is a share, such as "5%".
int propose_command(const std::string& run, const std::string& margin, const std::optional<std::string>& output);

// A report on the run that the file `results` holds.
void write_report_of(std::ostream& out, std::string_view format, const std::filesystem::path& results, const Run& run,
                     const Judgement& judgement, bool colour);

}  // namespace shakedown
