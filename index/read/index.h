#ifndef TRACEZOOM_INDEX_READ_INDEX_H_
#define TRACEZOOM_INDEX_READ_INDEX_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "index/format/columns.h"
#include "index/format/directory.h"
#include "index/read/cache.h"
#include "proto/manifest.pb.h"

namespace tracezoom {

// A decoded block. It stays valid when the cache drops it.
template <typename Record>
using Block = std::shared_ptr<const std::vector<Record>>;

// An open index: its manifest, and its blocks through the caches. cursor.h, summaries.h and
// lookup.h make sense of them. Opening reads the manifest alone. Thread-safe.
//
// A read that meets damage gives DataLoss.
class Index {
 public:
  static absl::StatusOr<std::shared_ptr<const Index>> Open(const std::string& folder,
                                                           std::shared_ptr<ReadCaches> caches);
  // For a caller that has read the manifest.
  static absl::StatusOr<std::shared_ptr<const Index>> Open(std::string folder,
                                                           stored::Manifest manifest,
                                                           std::shared_ptr<ReadCaches> caches);
  ~Index();

  const std::string& folder() const { return folder_; }
  const stored::Manifest& manifest() const { return manifest_; }
  // From 1970. See stored::Manifest.
  WidePicos origin() const { return origin_; }
  WidePicos base() const { return base_; }
  // Null if the track has no events.
  const stored::Track* track(TrackNumber number) const;

  absl::StatusOr<Block<Node>> ReadPage(const ListKey& list, uint64_t page) const;

  template <typename Record>
  absl::StatusOr<Block<Record>> ReadRecords(uint64_t block) const {
    return caches_->blocks.Get<std::vector<Record>>({id_, kBlock, block}, [&](size_t& size) {
      return LoadRecords<Record>(BlockKey(block), size);
    });
  }

  // For a block in a form of its own. T has `absl::Status Parse(std::string bytes)` and
  // `size_t memory_bytes() const`.
  template <typename T>
  absl::StatusOr<std::shared_ptr<const T>> ReadBlock(uint64_t block) const {
    const auto load = [&](size_t& size) -> absl::StatusOr<std::shared_ptr<const T>> {
      TZ_ASSIGN_OR_RETURN(std::string bytes, ReadValue(BlockKey(block)));
      auto parsed = std::make_shared<T>();
      if (!parsed->Parse(std::move(bytes)).ok()) return Damaged();
      size = parsed->memory_bytes();
      return parsed;
    };
    return caches_->blocks.Get<T>({id_, kBlock, block}, load);
  }

  // For when blocks are whole and yet make no sense.
  absl::Status Damaged() const;

 private:
  static constexpr uint64_t kBlock = ~uint64_t{0};  // In a cache key, where a page has its list.

  Index(std::string folder, stored::Manifest manifest, std::shared_ptr<ReadCaches> caches);

  absl::StatusOr<std::string> ReadValue(const std::string& key) const;

  template <typename Record>
  absl::StatusOr<Block<Record>> LoadRecords(const std::string& key, size_t& size) const {
    TZ_ASSIGN_OR_RETURN(const std::string bytes, ReadValue(key));
    ByteReader reader(bytes);
    auto records = std::make_shared<const std::vector<Record>>(DecodeRecords<Record>(reader));
    if (!reader.ok() || !reader.done() || records->empty()) return Damaged();
    size = records->size() * sizeof(Record);
    return records;
  }

  const uint64_t id_;  // Unique in the process.
  const std::string folder_;
  const stored::Manifest manifest_;
  const std::shared_ptr<ReadCaches> caches_;
  const WidePicos origin_;
  const WidePicos base_;
  std::vector<const stored::Track*> tracks_;  // By number.
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_READ_INDEX_H_
