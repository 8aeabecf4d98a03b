#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_DOCUMENT_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_DOCUMENT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace tracezoom::cloud {

// A small JSON or XML answer as a tree of text. Each item of a JSON array is a child under the
// array's name, as it would be in XML.
struct Document {
  // The top object or element. It has no children if `bytes` is neither JSON nor XML.
  static Document Parse(absl::string_view bytes);

  // The first child of that name, or an empty one.
  const Document& operator[](absl::string_view child_name) const;

  bool is_valid = false;
  std::string name;
  std::string text;
  std::vector<Document> children;
};

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_DOCUMENT_H_
