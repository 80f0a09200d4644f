#include "reports/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/style_sheet.hpp"
#include "reports/summary.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Only a style sheet can write in a sheet's margin. No ASCII but letters and digits gets there unescaped.
std::string footer_rule(std::string_view footer) {
  std::string escaped;
  for (const char c : printable(clipped(footer, 150))) {
    const bool plain = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0;
    escaped += plain ? std::string(1, c) : fmt::format("\\{:x} ", static_cast<int>(c));
  }
  return fmt::format(R"(@page {{ @bottom-left {{ content: "{}"; }} }})", escaped);
}

Element frame(Element root, std::string_view title, std::string_view footer) {
  const Element html = root.add("html").set("lang", "en");
  const Element head = html.add("head");
  head.add_void("meta").set("charset", "utf-8");
  head.add_void("meta").set("name", "viewport").set("content", "width=device-width, initial-scale=1");
  head.add("title", title);
  head.add("style").lines(kStyleSheet).lines(footer_rule(footer));
  return html.add("body");
}

std::string marked(Verdict tone, const std::string& word) {
  if (tone == Verdict::incomplete) return "? " + word;
  return (tone == Verdict::pass ? "\u2713 " : "\u2717 ") + word;
}

void add_labelled(Element list, const std::vector<Labelled>& items) {
  for (const Labelled& item : items) {
    const Element entry = list.add("div");
    entry.add("dt", item.label);
    const Element value = entry.add("dd", item.value);
    if (!item.note.empty()) value.add("small", item.note);
  }
}

}  // namespace

Page::Page(std::string_view title, std::string_view footer) : body_(frame(document_.root(), title, footer)) {}

Element add_masthead(Element body, std::string_view kind, std::string_view title,
                     const std::vector<Labelled>& particulars) {
  const Element header = body.add("header");
  const Element brand = header.add("p", "", "brand");
  brand.add("span", kind);
  brand.add("span", "shakedown", "maker");
  header.add("h1", title);
  add_labelled(header.add("dl", "", "particulars"), particulars);
  return header;
}

Element add_banner(Element header, Verdict tone, const std::string& word, std::string_view headline) {
  const Element banner = header.add("div", "", fmt::format("verdict {}", to_string(tone)));
  banner.add("span", marked(tone, word), "word");
  const Element words = banner.add("div");
  words.add("p", headline, "headline");
  return words;
}

std::string section_id(const std::string& title) {
  std::string id = lower_case(title);
  std::ranges::replace(id, ' ', '-');
  return id;
}

Element add_section(Element body, const std::string& title, std::string_view note) {
  const Element section = body.add("section").set("id", section_id(title));
  section.add("h2", title);
  if (!note.empty()) section.add("p", note, "soft lead");
  return section;
}

void add_tiles(Element parent, const std::vector<Labelled>& tiles) {
  add_labelled(parent.add("dl", "", "tiles"), tiles);
}

Element add_table(Element parent, const std::vector<Heading>& headings) {
  const Element table = parent.add("table");
  const Element row = table.add("thead").add("tr");
  for (const Heading& heading : headings) row.add("th", heading.text, heading.css_class);
  return table.add("tbody");
}

Element add_facts(Element parent) { return parent.add("table", "", "facts").add("tbody"); }

Element add_fact(Element facts, std::string_view name, std::string_view value) {
  const Element row = facts.add("tr");
  row.add("td", name);
  return row.add("td", value);
}

void add_badge(Element parent, Verdict tone, const std::string& word) {
  parent.add("span", marked(tone, word.empty() ? capitals(tone) : word), fmt::format("badge {}", to_string(tone)));
}

void add_tag(Element parent, std::string_view word) { parent.add("span", word, "tag"); }

Element add_gallery(Element parent) { return parent.add("div", "", "charts"); }

Element add_figure(Element parent, std::string_view caption, std::string_view note) {
  const Element figure = parent.add("figure");
  const Element text = figure.add("figcaption", caption, "name");
  if (!note.empty()) text.add("small", note);
  return figure;
}

void note_left_out(Element parent, std::size_t shown, std::size_t count) {
  if (count > shown)
    parent.add("p", fmt::format("The first {} of {}; the JSON report has them all.", grouped(shown), grouped(count)),
               "soft lead");
}

}  // namespace shakedown
