#include "reports/html.hpp"

#include <fmt/format.h>

#include "reports/sections/sections.hpp"
#include "store/text.hpp"

namespace shakedown {

void write_html_report(std::ostream& out, const Run& run, const Judgement& judgement, std::string_view digest) {
  const Dossier dossier{run, judgement, digest};
  const std::string title = fmt::format("{}: shakedown {} on {}", capitals(judgement.verdict), clipped(run.name, 30),
                                        clipped(folded_within(run.nodes, 30), 50));
  // So that no printed sheet can be passed off as one of another run.
  const Page page(title, digest.empty() ? title : fmt::format("{} \u00b7 results {}", title, digest.substr(0, 16)));
  const Outline outline{page.body(), add_overview(page.body(), dossier)};
  for (const auto add : {add_clauses, add_findings, add_node_map, add_spreads, add_curves, add_pairs, add_series,
                         add_stability, add_inventory, add_provenance, add_signatures, add_appendix})
    add(outline, dossier);
  page.write(out);
}

}  // namespace shakedown
