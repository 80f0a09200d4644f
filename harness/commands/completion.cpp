#include <fmt/format.h>
#include <re2/re2.h>

#include "harness/catalogue.hpp"
#include "harness/commands/usage.hpp"
#include "harness/presets.hpp"
#include "platform/shell.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Names = std::vector<std::string>;

// _shakedown_offer "COMMAND/WHAT" sets `words`, and `paths` if files may come too. WHAT is "-" for the flags, a flag
// for its value, or empty for a plain argument. It fails for a flag that takes no value.
constexpr std::string_view kFunction = R"bash(
_shakedown() {
  local typed=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} command=shakedown words paths word
  # Bash cuts --flag=value into three words.
  if [[ $typed == = ]]; then typed=; elif [[ $flag == = ]]; then flag=${COMP_WORDS[COMP_CWORD - 2]}; fi
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    _shakedown_offer "$command $word/-" || break
    command+=" $word"
  done
  if [[ $flag != -?* ]] || ! _shakedown_offer "$command/$flag"; then
    if [[ $typed == -* ]]; then _shakedown_offer "$command/-"; else _shakedown_offer "$command/"; fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
  [[ -n $paths ]] || return 0
  if ((${#COMPREPLY[@]} == 0)); then
    compopt -o default 2>/dev/null
  else
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
  fi
  return 0
}
complete -F _shakedown shakedown
)bash";

// "a b c", for a help text that opens with "a (the default), b or c".
std::string alternatives_in(const std::string& help) {
  std::string list;
  if (!RE2::PartialMatch(help, R"(^(\w+(?: \(the default\))?(?:, \w+)* or \w+)(?:$|,| \())", &list)) return {};
  RE2::GlobalReplace(&list, R"( \(the default\)|,| or\b)", "");
  return list;
}

Names choices_of(const Usage& command, const OptionUsage& option) {
  Names names;
  if (option.value == "PLAN") {
    for (const Preset& preset : all_presets()) names.emplace_back(preset.name);
  } else if (option.value == "<choice>") {
    for (const Parameter& parameter : from_catalogue(command.name).parameters)
      if ("--" + parameter.name == option.flags.front()) names = parameter.choices;
  } else if (!option.value.starts_with('<')) {
    names = {alternatives_in(option.help)};
  }
  return names;
}

bool is_path(std::string_view value) {
  return value == "FILE" || value == "DIR" || value == "PLAN" || value == "<path>";
}

std::string offer(const std::string& key, const Names& words, bool paths) {
  return fmt::format("    {}) words={} paths={} ;;\n", shell_quote(key), shell_quote(joined(words, " ")),
                     paths ? "yes" : "''");
}

std::string offers(const std::string& key, const Usage& command) {
  std::string cases;
  Names flags{"--help"};
  for (const OptionUsage& option : command.options) {
    flags.insert(flags.end(), option.flags.begin(), option.flags.end());
    if (option.value.empty()) continue;
    for (const std::string& flag : option.flags.empty() ? Names{""} : option.flags)
      cases += offer(fmt::format("{}/{}", key, flag), choices_of(command, option), is_path(option.value));
  }
  cases += offer(key + "/-", flags, false);

  Names below;
  for (const Usage& next : command.commands) {
    below.push_back(next.name);
    cases += offers(fmt::format("{} {}", key, next.name), next);
  }
  return below.empty() ? cases : cases + offer(key + "/", below, false);
}

}  // namespace

std::string bash_completion(const Usage& program) {
  return fmt::format(
      "# shellcheck shell=bash\n# Written by `shakedown completion`.\n_shakedown_offer() {{\n  case $1 in\n{}"
      "    *) words='' paths=''; return 1 ;;\n  esac\n}}\n{}",
      offers(program.name, program), kFunction);
}

}  // namespace shakedown
