#include "reports/history/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "acceptance/wording.hpp"
#include "reports/page.hpp"
#include "reports/summary.hpp"
#include "reports/terminal.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::history {

std::string day_of(double time) { return format_time(time).substr(0, 10); }

std::string some_of(std::span<const std::string> names, std::size_t most) {
  if (names.size() <= most + 1) return joined(names, ", ");
  return fmt::format("{} and {} more", joined(names.first(most), ", "), names.size() - most);
}

std::string some_hosts(std::span<const std::string> nodes) {
  constexpr std::size_t kLongest = 40;
  std::string folded = fold_hosts(nodes);
  if (folded.size() <= kLongest || nodes.size() == 1) return folded;
  return fmt::format("{} ({})", clipped(folded, kLongest), counted(nodes.size(), "node"));
}

std::string name_of(const FigureKey& key) {
  if (key.part.find(" over ") != std::string::npos) return key.metric + ", " + key.part;
  return key.part.empty() ? key.metric : key.metric + " " + key.part;
}

std::string name_among(const FigureKey& key, std::span<const FigureKey* const> others) {
  Facts telling;
  // A figure from GPUs is never to be taken for the CPUs'.
  if (key.likeness.contains("device")) telling["device"] = key.likeness.at("device");
  for (const FigureKey* other : others) {
    if (other->metric != key.metric || other->part != key.part) continue;
    const std::vector<Difference> differences = differences_between(key.likeness, other->likeness);
    if (std::ranges::count(differences, "device", &Difference::key) > 0) continue;
    for (const Difference& difference : differences)
      if (!difference.first.empty()) telling[difference.key] = difference.first;
  }
  return describe(name_of(key), telling);
}

std::string outcome_words(Outcome outcome) {
  std::string words(outcome == Outcome::ok ? "no number" : to_string(outcome));
  std::ranges::replace(words, '_', ' ');
  return words;
}

void add_skipped(std::vector<Notice>& notices, std::span<const Skipped> skipped) {
  for (const Skipped& run : skipped) notices.push_back({Verdict::incomplete, "skipped", "", run.reason});
}

void write_left_out(std::ostream& out, std::size_t shown, std::size_t count) {
  if (count > shown) out << "  and " << grouped(count - shown) << " more; --json lists all\n";
}

void write_notices(std::ostream& out, const std::vector<Notice>& notices, bool colour) {
  constexpr std::size_t kMost = 30;
  if (notices.empty()) return;
  Columns table;
  for (const Notice& notice : std::span(notices).first(std::min(kMost, notices.size())))
    table.add({notice.word, (notice.subject.empty() ? "" : notice.subject + ": ") + notice.text},
              notice.tone == Verdict::pass ? std::nullopt : std::optional(notice.tone));
  out << "\nNotices\n";
  table.write(out, "  ", colour);
  write_left_out(out, kMost, notices.size());
}

void add_status(Element parent, Verdict tone, const std::string& word) {
  tone == Verdict::pass ? add_tag(parent, word) : add_badge(parent, tone, word);
}

void add_notices(Element body, const std::string& title, const std::vector<Notice>& notices) {
  if (notices.empty()) return;
  const Element section = add_section(body, title);
  const Element table = add_table(section, {{"Kind", "tight"}, {"Concerns", "place"}, {"What"}});
  for (const Notice& notice : first_of(notices, 200, section)) {
    const Element row = table.add("tr");
    add_status(row.add("td"), notice.tone, notice.word);
    row.add("td", notice.subject, "name");
    row.add("td", clipped(notice.text, 1000));
  }
}

}  // namespace shakedown::history
