#include "skidpad/base/xml.h"

#include <pugixml.hpp>
#include <sstream>

#include "skidpad/base/escape.h"

namespace skidpad {

XmlElement XmlElement::Add(const char* name, std::initializer_list<XmlAttribute> attributes) const {
  pugi::xml_node child = pugi::xml_node(node_).append_child(name);
  for (const XmlAttribute& attribute : attributes)
    child.append_attribute(attribute.name) = Printable(attribute.value).c_str();
  return XmlElement(child.internal_object());
}

void XmlElement::SetText(std::string_view text) const {
  pugi::xml_node(node_).text() = Printable(text, "\n").c_str();
}

XmlDocument::XmlDocument(const char* root_name)
    : document_(std::make_unique<pugi::xml_document>()) {
  document_->append_child(root_name);
}

XmlDocument::~XmlDocument() = default;

XmlElement XmlDocument::root() const {
  return XmlElement(document_->document_element().internal_object());
}

std::string XmlDocument::Text() const {
  std::ostringstream text;
  document_->save(text, "  ");
  return text.str();
}

}  // namespace skidpad
