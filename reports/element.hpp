#pragma once

#include <algorithm>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "store/text.hpp"

namespace shakedown {

// An element of a page or a chart. Whatever text is given to it stays text.
class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  // A new last child. It gets an end tag even if empty, as HTML requires.
  Element add(const char* name, std::string_view content = "", std::string_view css_class = "") const {
    const Element child = add_void(name).text(content);
    return css_class.empty() ? child : child.set("class", css_class);
  }

  // A new last child of a kind that has no end tag, such as <meta>.
  Element add_void(const char* name) const { return Element(pugi::xml_node(node_).append_child(name)); }

  Element set(const char* attribute, std::string_view value) const {
    pugi::xml_node(node_).append_attribute(attribute).set_value(printable(value).c_str());
    return *this;
  }

  Element text(std::string_view content) const { return append(printable(content)); }

  // Text that keeps its line ends.
  Element lines(std::string_view content) const {
    while (!content.empty()) {
      const std::string_view line = content.substr(0, content.find('\n'));
      content.remove_prefix(std::min(line.size() + 1, content.size()));
      std::string spaced(line.substr(0, line.find_last_not_of('\r') + 1));
      std::ranges::replace(spaced, '\t', ' ');
      append(printable(spaced) + "\n");
    }
    return *this;
  }

 private:
  Element append(const std::string& content) const {
    pugi::xml_node(node_).append_child(pugi::node_pcdata).set_value(content.c_str());
    return *this;
  }

  pugi::xml_node node_;
};

}  // namespace shakedown
