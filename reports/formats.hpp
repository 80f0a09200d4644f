#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

struct ReportStyle {
  bool colour = false;  // of the text
  std::string digest;   // the SHA-256 of the results file, in hexadecimal
};

// What `report --format` takes.
std::vector<std::string> report_formats();

// Whether it shows ReportStyle::digest, which takes a reading of the whole results file.
bool shows_digest(std::string_view format);

// An InputError if `format` is none of report_formats().
void write_report(std::ostream& out, std::string_view format, const Run& run, const Judgement& judgement,
                  const ReportStyle& style);

}  // namespace shakedown
