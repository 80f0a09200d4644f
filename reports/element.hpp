#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

namespace pugi {
struct xml_node_struct;
class xml_document;  // NOLINT(readability-identifier-naming): the name is pugixml's
}  // namespace pugi

namespace shakedown {

// An element of a page, a chart or an XML file. Whatever text is given to it stays text.
class Element {
 public:
  explicit Element(pugi::xml_node_struct* node) : node_(node) {}

  // A new last child. It gets an end tag even if empty, as HTML requires.
  Element add(const char* name, std::string_view content = "", std::string_view css_class = "") const;
  // A new last child that has no end tag while it is empty, such as <meta> or a shape in a chart.
  Element add_void(const char* name) const;

  Element set(const char* attribute, std::string_view value) const;
  // A position or length in a chart, to a tenth of a pixel.
  Element set(const char* attribute, double pixels) const;

  Element text(std::string_view content) const;
  // Text that keeps its line ends.
  Element lines(std::string_view content) const;

 private:
  pugi::xml_node_struct* node_;
};

// Owns a tree of elements.
class Document {
 public:
  enum class Syntax { html, xml };

  explicit Document(Syntax syntax);
  ~Document();
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  Element root() const;
  void write(std::ostream& out) const;

 private:
  Syntax syntax_;
  std::unique_ptr<pugi::xml_document> tree_;
};

}  // namespace shakedown
