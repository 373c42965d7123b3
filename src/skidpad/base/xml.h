#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <memory>
#include <string>

namespace pugi {
class xml_document;
struct xml_node_struct;
}  // namespace pugi

namespace skidpad {

struct XmlAttribute {
  template <class Value>
  XmlAttribute(const char* key, const Value& given) : name(key), value(fmt::to_string(given)) {}

  const char* name;
  std::string value;
};

// A handle into a document that is being written. Any text stays text.
class XmlElement {
 public:
  explicit XmlElement(pugi::xml_node_struct* node) : node_(node) {}

  // Returns the new child.
  // NOLINTNEXTLINE(modernize-use-nodiscard): a leaf is not needed again
  XmlElement Add(const char* name, std::initializer_list<XmlAttribute> attributes = {}) const;
  void SetText(std::string_view text) const;

 private:
  pugi::xml_node_struct* node_;
};

class XmlDocument {
 public:
  explicit XmlDocument(const char* root_name);
  ~XmlDocument();

  [[nodiscard]] XmlElement root() const;
  [[nodiscard]] std::string Text() const;

 private:
  std::unique_ptr<pugi::xml_document> document_;
};

}  // namespace skidpad
