#pragma once

#include <cstddef>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/judgement.hpp"
#include "reports/element.hpp"

// The frame and furniture of every page. The CSS classes are those of style_sheet.hpp.
namespace shakedown {

// One self-contained file, without scripts, for the screen and for print.
class Page {
 public:
  // `footer` stands on each printed sheet, beside its number.
  Page(std::string_view title, std::string_view footer);

  Element body() const { return body_; }
  void write(std::ostream& out) const { document_.write(out); }

 private:
  Document document_{Document::Syntax::html};
  Element body_;
};

struct Labelled {
  std::string label;
  std::string value;
  std::string note;  // in small print below the value
};

// "Trend report" above the title "n[001-500]", and a row of particulars below. Gives the header.
Element add_masthead(Element body, std::string_view kind, std::string_view title,
                     const std::vector<Labelled>& particulars);

// The outcome in one large word and a sentence. Gives the place for further paragraphs.
Element add_banner(Element header, Verdict tone, const std::string& word, std::string_view headline);

// A numbered section, whose id is its title in lower case with hyphens.
std::string section_id(const std::string& title);
Element add_section(Element body, const std::string& title, std::string_view note = "");

// A row of headline figures.
void add_tiles(Element parent, const std::vector<Labelled>& tiles);

struct Heading {
  std::string_view text;
  std::string_view css_class;  // "number" aligns right, "tight" takes no more room than it needs
};

// Gives the table's body. The headings are repeated on each printed sheet.
Element add_table(Element parent, const std::vector<Heading>& headings);

// A table of names and values, and one row of it. add_fact gives the value's cell.
Element add_facts(Element parent);
Element add_fact(Element facts, std::string_view name, std::string_view value = "");

// A sign and a word, so that nothing rests on colour. The word is the verdict's unless one is given.
void add_badge(Element parent, Verdict tone, const std::string& word = "");
// For what decides nothing: "recorded", "waived".
void add_tag(Element parent, std::string_view word);

// A grid of figures, two abreast, and one figure in it or anywhere else.
Element add_gallery(Element parent);
Element add_figure(Element parent, std::string_view caption, std::string_view note = "");

// Says that only `shown` of `count` are listed, if so.
void note_left_out(Element parent, std::size_t shown, std::size_t count);

// The first `most` of `items`, with a note if that is not all.
template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t most, Element parent) {
  note_left_out(parent, most, items.size());
  return std::span(items).first(items.size() < most ? items.size() : most);
}

}  // namespace shakedown
