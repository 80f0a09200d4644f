#pragma once

#include <string>
#include <vector>

// The command line as data, and the documents that are made from it.
namespace shakedown {

struct OptionUsage {
  std::vector<std::string> flags;  // {"-o", "--output"}; none for a positional argument
  std::string value;               // "FILE", "<bytes>"; empty for a flag that takes none
  std::string help;
  bool required = false;
  bool repeats = false;
};

struct Usage {
  std::string name;
  std::string help;
  std::string footer;
  std::vector<OptionUsage> options;
  std::vector<Usage> commands;
};

// shakedown(1), in roff.
std::string man_page(const Usage& program);

// A script for bash, which needs no other package.
std::string bash_completion(const Usage& program);

}  // namespace shakedown
