#include "reports/sections/sections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "acceptance/wording.hpp"
#include "store/text.hpp"

namespace shakedown {

Element Outline::add(const std::string& title, std::string_view note) const {
  contents.add("li").add("a", title).set("href", "#" + section_id(title));
  return add_section(body, title, note);
}

void add_status(Element cell, const ClauseRow& clause) {
  if (clause.decides())
    add_badge(cell, clause.verdict);
  else
    add_tag(cell, clause.waived ? "waived" : "not met");
}

void add_status(Element cell, const Cause& cause) {
  if (cause.verdict() == Verdict::pass)
    add_tag(cell, cause.status());
  else
    add_badge(cell, cause.verdict());
}

std::string title_of(const Cause& cause) {
  std::string title = fmt::format(" {} ", clipped(cause.first().headline, 150));
  for (const std::string_view acronym : {"CPU", "GPU", "DIMM", "NVMe"})
    for (const char* after : {" ", ":"})
      if (const std::size_t at = title.find(fmt::format(" {}{}", lower_case(acronym), after)); at != std::string::npos)
        title.replace(at + 1, acronym.size(), acronym);
  // The name of a metric or a fact stays as it is typed.
  if (title[1] >= 'a' && title[1] <= 'z' && title.find('.') > title.find(' ', 1))
    title[1] = static_cast<char>(title[1] - 'a' + 'A');
  return std::string(trimmed(title));
}

ContractLimits contract_limits(const Dossier& dossier, const FigureVerdict& figure) {
  ContractLimits limits;
  for (const std::size_t index : dossier.matcher.candidates(figure.row)) {
    const Criterion& criterion = dossier.run.criteria[index];
    if (criterion.kind != CriterionKind::each || criterion.advisory || !dossier.matcher.applies(criterion, figure.row))
      continue;
    if (criterion.min) limits.min = std::max(*criterion.min, limits.min.value_or(*criterion.min));
    if (criterion.max) limits.max = std::min(*criterion.max, limits.max.value_or(*criterion.max));
  }
  return limits;
}

void add_hosts(Element parent, std::string_view list) {
  for (std::size_t comma = list.find(','); comma != std::string_view::npos; comma = list.find(',')) {
    parent.text(list.substr(0, comma + 1)).add_void("wbr");
    list.remove_prefix(comma + 1);
  }
  parent.text(list);
}

void note_fewer(Element section, std::size_t shown, std::size_t count) {
  if (shown < count)
    section.add(
        "p",
        fmt::format("The {} that matter most of {}; the JSON report has them all.", grouped(shown), grouped(count)),
        "soft lead");
}

std::string describe_direction(Better better) {
  if (better == Better::neither) return "";
  return better == Better::higher ? "Higher is better" : "Lower is better";
}

Element add_figure(Element gallery, const FigureRow& row) {
  const Element figure = add_figure(gallery, clipped(row.name(), 200), clipped(row.metric.help, 200));
  figure.add("small", clipped(describe(row.parameters), 200));
  return figure;
}

}  // namespace shakedown
