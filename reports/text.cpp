#include "reports/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <ostream>
#include <sstream>

#include "acceptance/wording.hpp"
#include "reports/causes.hpp"
#include "reports/figure_rows.hpp"
#include "reports/summary.hpp"
#include "reports/terminal.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kScreenLines = 40;
constexpr std::size_t kScreenColumns = 120;
constexpr std::size_t kAll = std::numeric_limits<std::int32_t>::max();

// How much of each part is shown.
struct Room {
  std::size_t figures = kAll;
  std::size_t clauses = kAll;
  std::size_t findings = kAll;
  std::size_t sentences = kAll;
  std::size_t host_list = kAll;  // bytes
};

class Text {
 public:
  Text(const Run& run, const Judgement& judgement)
      : run_(run),
        judgement_(judgement),
        figures_(figure_rows(run, judgement)),
        clauses_(clause_rows(run, judgement)),
        causes_(causes_of(judgement)),
        sentences_(qualifications(run, judgement)) {}

  void write(std::ostream& out, const Room& room, bool colour) const {
    out << fmt::format("shakedown {} on {}, {}, {}\n", shown(run_.name),
                       printable(folded_within(run_.nodes, room.host_list / 4)), format_time(run_.started),
                       format_quantity(run_.finished - run_.started, "s"));
    write_figures(out, room.figures, colour);
    write_clauses(out, room.clauses, colour);
    write_findings(out, room, colour);
    write_verdict(out, room, colour);
  }

  // The lines that it takes on the screen, where long ones wrap.
  std::size_t height(const Room& room) const {
    std::stringstream text;
    write(text, room, false);
    std::size_t lines = 0;
    for (std::string line; std::getline(text, line);)
      lines += std::max<std::size_t>(1, (line.size() + kScreenColumns - 1) / kScreenColumns);
    return lines;
  }

 private:
  static void write_left_out(std::ostream& out, std::size_t count, std::string_view noun) {
    if (count > 0)
      out << fmt::format("  ... and {}; `shakedown report` lists all\n", counted(count, fmt::format("more {}", noun)));
  }

  void write_figures(std::ostream& out, std::size_t most, bool colour) const {
    if (figures_.empty() || most == 0) return;
    const auto rows = most_telling(rows_where(figures_, [](const FigureRow&) { return true; }), most);
    Columns columns;
    for (const FigureRow* row : rows) {
      // These share a cell, so that one long sweep does not push every line past the screen's edge.
      std::string rest = fmt::format("{:12}", row->describe_median());
      for (const std::string& remark : {row->describe_range(), row->describe_share_judged(), row->describe_tolerated()})
        if (!remark.empty()) rest += " (" + remark + ")";
      columns.add({row->status(), row->name(), rest + "  " + describe(row->parameters)},
                  row->has_verdict() ? std::optional(row->verdict()) : std::nullopt);
    }
    out << (run_.nodes.size() > 1 ? "\nFigures: median (range) over the nodes\n" : "\nFigures\n");
    columns.write(out, "  ", colour);
    write_left_out(out, figures_.size() - rows.size(), "figure");
  }

  void write_clauses(std::ostream& out, std::size_t most, bool colour) const {
    if (clauses_.empty()) return;
    const std::vector<const ClauseRow*> rows = gravest_clauses(clauses_, most);
    Columns columns;
    for (const ClauseRow* row : rows)
      columns.add({row->status(), row->label, row->subject, row->required, row->measured, row->margin, row->tally},
                  row->decides() ? std::optional(row->verdict) : std::nullopt);
    out << "\nCriteria: required, worst measured, margin\n";
    columns.write(out, "  ", colour);
    write_left_out(out, clauses_.size() - rows.size(), "clause");
  }

  static void write_cause(std::ostream& out, const Cause& cause, std::size_t most, std::size_t host_list, bool colour) {
    const std::string label =
        cause.verdict() == Verdict::pass ? cause.status() : painted(cause.status(), cause.verdict(), colour);
    const std::size_t count = most == kAll ? cause.findings.size() : cause.told(most);
    for (std::size_t i = 0; i < count; ++i) {
      const auto& [finding, nodes] = cause.findings[i];
      out << fmt::format("  {} {}: {}\n", label,
                         printable(describe_place(folded_within(nodes, host_list), finding->part)),
                         most == kAll ? printable(finding->message) : shown(finding->message));
      const bool next_says_it = i + 1 < count && cause.findings[i + 1].finding->command == finding->command;
      if (!finding->command.empty() && !next_says_it && cause.verdict() != Verdict::pass)
        out << "       reproduce: " << printable(finding->command) << '\n';
    }
    if (count < cause.findings.size())
      out << fmt::format("       {} like it; in all {}\n", counted(cause.findings.size() - count, "more finding"),
                         printable(folded_within(cause.nodes, host_list)));
    if (!cause.first().waiver.empty()) out << "       because: " << shown(cause.first().waiver) << '\n';
  }

  void write_findings(std::ostream& out, const Room& room, bool colour) const {
    if (causes_.empty()) return;
    out << "\nFindings\n";
    const auto listed = std::span(causes_).first(std::min(causes_.size(), room.findings));
    const std::size_t each = room.findings == kAll ? kAll : findings_each(listed, room.findings);
    for (const Cause& cause : listed) write_cause(out, cause, each, room.host_list / 4, colour);
    write_left_out(out, causes_.size() - listed.size(), "cause");
  }

  void write_verdict(std::ostream& out, const Room& room, bool colour) const {
    out << '\n';
    for (const Rating& rating : judgement_.ratings)
      out << fmt::format("Rating: {} from {}.\n", describe_rating(rating), shown(describe_basis(rating)));
    if (judgement_.ledger) out << "Stability: " << describe_ledger(*judgement_.ledger) << ".\n";
    const std::size_t told = std::min(sentences_.size(), room.sentences);
    for (std::size_t i = 0; i < told; ++i) out << shown(sentences_[i]) << '\n';
    write_left_out(out, sentences_.size() - told, "remark");
    for (const Verdict verdict : {Verdict::fail, Verdict::incomplete})
      if (const auto hosts = hosts_with(judgement_, verdict); !hosts.empty() && judgement_.nodes.size() > 1)
        out << (verdict == Verdict::fail ? "Failed: " : "Incomplete: ")
            << printable(folded_within(hosts, room.host_list)) << '\n';
    out << painted(capitals(judgement_.verdict), judgement_.verdict, colour) << ": " << headline(judgement_) << '\n';
  }

  static std::string describe_ledger(const Ledger& ledger) {
    return fmt::format("{} counted, {} downtime, {}, {} of {} completed, {}", format_quantity(ledger.duration, "s"),
                       std::isnan(ledger.downtime) ? "unknown" : describe_share(ledger.downtime),
                       counted(ledger.interrupts, "interrupt"), grouped(ledger.jobs_completed),
                       counted(ledger.jobs_completed + ledger.jobs_interrupted + ledger.jobs_wrong, "job"),
                       counted(ledger.jobs_wrong, "wrong answer"));
  }

  const Run& run_;
  const Judgement& judgement_;
  std::vector<FigureRow> figures_;
  std::vector<ClauseRow> clauses_;
  std::vector<Cause> causes_;
  std::vector<std::string> sentences_;
};

}  // namespace

void write_text_report(std::ostream& out, const Run& run, const Judgement& judgement, bool colour) {
  const Text text(run, judgement);
  Room room{.figures = 0, .clauses = 1, .findings = 1, .sentences = 3, .host_list = 320};
  // Each part in turn takes what it can of the lines that are left.
  const auto grow = [&](std::size_t Room::* part, std::size_t most) {
    for (Room more = room; ++(more.*part) <= most && text.height(more) <= kScreenLines;) room = more;
  };
  grow(&Room::clauses, 5);
  grow(&Room::findings, 10);
  grow(&Room::clauses, kScreenLines);
  grow(&Room::sentences, 6);
  grow(&Room::figures, kScreenLines);
  text.write(out, room, colour);
}

void write_full_text_report(std::ostream& out, const Run& run, const Judgement& judgement, bool colour) {
  Text(run, judgement).write(out, {}, colour);
}

}  // namespace shakedown
