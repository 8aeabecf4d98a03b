#ifndef TRACEZOOM_INDEX_STORAGE_DESCRIPTOR_H_
#define TRACEZOOM_INDEX_STORAGE_DESCRIPTOR_H_

#include <cstdint>
#include <string>
#include <utility>

#include "index/base/status.h"

namespace tracezoom {

// An open POSIX file, with the name that its errors give. Thread-safe.
class Descriptor {
 public:
  // Takes ownership of `number`.
  Descriptor(int number, std::string name) : number_(number), name_(std::move(name)) {}
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)), name_(std::move(other.name_)) {}
  ~Descriptor();

  // Both move all the bytes, or fail.
  absl::Status ReadAt(uint64_t offset, size_t count, char* out) const;
  absl::Status WriteAt(uint64_t offset, absl::string_view bytes) const;

  int number() const { return number_; }

 private:
  int number_;
  std::string name_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_STORAGE_DESCRIPTOR_H_
