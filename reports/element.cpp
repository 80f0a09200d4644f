#include "reports/element.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <pugixml.hpp>

#include "store/text.hpp"

namespace shakedown {
namespace {

// XML has no way to write U+FFFE and U+FFFF.
std::string markup_text(std::string_view content) {
  std::string text = printable(content);
  for (const std::string_view banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"})
    for (auto at = text.find(banned); at != std::string::npos; at = text.find(banned, at))
      text.replace(at, banned.size(), "\ufffd");
  return text;
}

void append_text(pugi::xml_node node, const std::string& text) {
  node.append_child(pugi::node_pcdata).set_value(text.c_str());
}

}  // namespace

Element Element::add(const char* name, std::string_view content, std::string_view css_class) const {
  const Element child = add_void(name).text(content);
  return css_class.empty() ? child : child.set("class", css_class);
}

Element Element::add_void(const char* name) const {
  return Element(pugi::xml_node(node_).append_child(name).internal_object());
}

Element Element::set(const char* attribute, std::string_view value) const {
  pugi::xml_node(node_).append_attribute(attribute).set_value(markup_text(value).c_str());
  return *this;
}

Element Element::set(const char* attribute, double pixels) const {
  return set(attribute, fmt::format("{}", std::round(pixels * 10) / 10));
}

Element Element::text(std::string_view content) const {
  append_text(pugi::xml_node(node_), markup_text(content));
  return *this;
}

Element Element::lines(std::string_view content) const {
  std::string text;
  while (!content.empty()) {
    const std::string_view line = content.substr(0, content.find('\n'));
    content.remove_prefix(std::min(line.size() + 1, content.size()));
    std::string spaced(line.substr(0, line.find_last_not_of('\r') + 1));
    std::ranges::replace(spaced, '\t', ' ');
    text += markup_text(spaced) + "\n";
  }
  append_text(pugi::xml_node(node_), text);
  return *this;
}

Document::Document(Syntax syntax) : syntax_(syntax), tree_(std::make_unique<pugi::xml_document>()) {
  if (syntax == Syntax::html) tree_->append_child(pugi::node_doctype).set_value("html");
}

Document::~Document() = default;

Element Document::root() const { return Element(tree_->internal_object()); }

void Document::write(std::ostream& out) const {
  // In HTML, white space between elements would show.
  const bool html = syntax_ == Syntax::html;
  tree_->save(out, " ", html ? pugi::format_raw | pugi::format_no_declaration : pugi::format_indent,
              pugi::encoding_utf8);
  if (html) out << '\n';
}

}  // namespace shakedown
