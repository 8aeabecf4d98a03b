// A program outside the project: it indexes a trace, and counts the slices in one viewport.

#include <iostream>

#include "query/catalog/catalog.h"
#include "query/engine/viewport.h"

namespace {

absl::StatusOr<uint64_t> CountSlices(const std::string& path) {
  tracezoom::Catalog catalog({.paths = {path}});
  TZ_ASSIGN_OR_RETURN(const auto run, catalog.Await(""));
  TZ_ASSIGN_OR_RETURN(const auto viewport, tracezoom::QueryViewport(*run, {.resolution = 10}));
  uint64_t slices = 0;
  for (const auto& row : viewport.rows()) {
    for (const uint64_t count : row.count()) slices += count;
  }
  return slices;
}

}  // namespace

int main(int argc, char** argv) {
  const absl::StatusOr<uint64_t> slices = CountSlices(argc > 1 ? argv[1] : ".");
  if (slices.ok()) {
    std::cout << *slices << "\n";
  } else {
    std::cerr << slices.status() << "\n";
  }
  return slices.ok() ? 0 : 1;
}
