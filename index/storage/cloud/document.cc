#include "index/storage/cloud/document.h"

#include <simdjson.h>

#include <pugixml.hpp>

namespace tracezoom::cloud {
namespace {

// No answer that we read is deeper.
constexpr int kMaxDepth = 8;

void AddJson(Document& parent, std::string_view name, simdjson::dom::element value, int depth) {
  if (depth > kMaxDepth) return;
  if (simdjson::dom::array items; value.get(items) == simdjson::SUCCESS) {
    for (const simdjson::dom::element item : items) AddJson(parent, name, item, depth + 1);
    return;
  }
  Document& node = parent.children.emplace_back(Document{true, std::string(name)});
  if (simdjson::dom::object fields; value.get(fields) == simdjson::SUCCESS) {
    for (const auto [key, field] : fields) AddJson(node, key, field, depth + 1);
  } else if (std::string_view text; value.get(text) == simdjson::SUCCESS) {
    node.text = text;
  } else if (!value.is_null()) {
    node.text = simdjson::minify(value);
  }
}

void AddXml(Document& parent, pugi::xml_node element, int depth) {
  if (depth > kMaxDepth || element.type() != pugi::node_element) return;
  Document& node =
      parent.children.emplace_back(Document{true, element.name(), element.child_value()});
  for (const pugi::xml_node child : element.children()) AddXml(node, child, depth + 1);
}

}  // namespace

Document Document::Parse(absl::string_view bytes) {
  Document holder;
  simdjson::dom::parser parser;
  const simdjson::padded_string padded(bytes.data(), bytes.size());
  if (simdjson::dom::element json; parser.parse(padded).get(json) == simdjson::SUCCESS) {
    AddJson(holder, "", json, 0);
  } else if (pugi::xml_document xml; xml.load_buffer(bytes.data(), bytes.size())) {
    AddXml(holder, xml.document_element(), 0);
  }
  return holder.children.empty() ? Document() : std::move(holder.children.front());
}

const Document& Document::operator[](absl::string_view child_name) const {
  for (const Document& child : children) {
    if (child.name == child_name) return child;
  }
  static const Document* const none = new Document;
  return *none;
}

}  // namespace tracezoom::cloud
