#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/commands/usage.hpp"
#include "harness/presets.hpp"

namespace shakedown {
namespace {

// Text that roff prints as it is, so that flags and quotes can be pasted from the page.
std::string escaped(std::string_view text) {
  std::string result = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        result += "\\e";
        break;
      case '-':
        result += "\\-";
        break;
      case '\'':
        result += "\\(aq";
        break;
      case '`':
        result += "\\(ga";
        break;
      case '^':
        result += "\\(ha";
        break;
      case '~':
        result += "\\(ti";
        break;
      case '|':
        result += "|\\:";
        break;
      case '\n':
        result += ' ';
        break;
      default:
        result += letter;
    }
  }
  return result;
}

std::string entry(std::string_view term, std::string_view text) {
  return fmt::format(".TP\n{}\n{}\n", term, escaped(text));
}

std::string bold(std::string_view text) { return fmt::format("\\fB{}\\fR", escaped(text)); }

std::string term_of(const OptionUsage& option) {
  std::string term = option.flags.empty() ? "" : bold(fmt::to_string(fmt::join(option.flags, ", ")));
  if (option.value.empty()) return term;
  return fmt::format("{}{}\\fI{}{}\\fR", term, term.empty() ? "" : " ", escaped(option.value),
                     option.repeats ? "..." : "");
}

std::string synopsis(const std::string& words, const Usage& command) {
  std::string line = bold(words);
  bool has_optional_flags = false;
  for (const OptionUsage& option : command.options) {
    if (option.required)
      line += fmt::format(" {}", term_of(option));
    else if (option.flags.empty())
      line += fmt::format(" [{}]", term_of(option));
    else
      has_optional_flags = true;
  }
  if (!command.commands.empty()) line += " \\fINAME\\fR";
  return has_optional_flags || !command.commands.empty() ? line + " [\\fIOPTIONS\\fR]" : line;
}

std::string subsections(const std::string& words, const Usage& parent) {
  std::string text;
  for (const Usage& command : parent.commands) {
    const std::string own_words = fmt::format("{} {}", words, command.name);
    text += fmt::format(".SS {}\n{}\n.PP\n{}\n", escaped(command.name), synopsis(own_words, command),
                        escaped(command.help));
    for (const OptionUsage& option : command.options) text += entry(term_of(option), option.help);
  }
  return text;
}

}  // namespace

std::string man_page(const Usage& program) {
  std::string page = R"(.TH SHAKEDOWN 1 "" "shakedown )" SHAKEDOWN_VERSION R"("
.nh
.ad l
.SH NAME
shakedown \- acceptance tests for HPC clusters
.SH SYNOPSIS
\fBshakedown\fR \fICOMMAND\fR [\fIARGUMENTS\fR]
)";
  page += fmt::format(".SH DESCRIPTION\n{}\n.PP\n{}\n", escaped(program.help), escaped(program.footer));
  page += entry(bold("-h, --help"), "Show the help, alone or after any command");
  for (const OptionUsage& option : program.options) page += entry(term_of(option), option.help);

  page += ".SH COMMANDS\n" + subsections(program.name, program);
  page += ".SH PRESETS\n";
  for (const Preset& preset : all_presets()) page += entry(bold(preset.name), preset.summary());
  page += ".SH BENCHMARKS\n";
  for (const Usage& command : program.commands)
    page += subsections(fmt::format("{} {}", program.name, command.name), command);

  return page + R"(.SH FILES
Below the installation's prefix, such as \fI/usr\fR:
.TP
.I bin/shakedown\-mpirun
The launcher of the MPI that shakedown was built with. It starts the ranks unless the plan names another.
.TP
.I share/doc/shakedown/
The manual, which starts at README.md, and example plans in configs/.
)";
}

}  // namespace shakedown
