#include "index/read/cache.h"

#include <leveldb/cache.h>

namespace tracezoom {
namespace {

using Held = std::shared_ptr<const void>;

// The cache's own record of an entry, and the headers of its allocations.
constexpr size_t kEntryOverheadBytes = 256;

leveldb::Slice AsSlice(const Cache::Key& key) {
  return {reinterpret_cast<const char*>(key.data()), sizeof key};
}

}  // namespace

Cache::Cache(size_t capacity_bytes)
    : capacity_bytes_(capacity_bytes), cache_(leveldb::NewLRUCache(capacity_bytes)) {}

Cache::~Cache() = default;

void Cache::Erase(const Key& key) { cache_->Erase(AsSlice(key)); }

size_t Cache::used_bytes() const { return cache_->TotalCharge(); }

Held Cache::Find(const Key& key) {
  leveldb::Cache::Handle* handle = cache_->Lookup(AsSlice(key));
  (handle == nullptr ? misses_ : hits_).fetch_add(1, std::memory_order_relaxed);
  if (handle == nullptr) return nullptr;
  Held object = *static_cast<const Held*>(cache_->Value(handle));
  cache_->Release(handle);
  return object;
}

void Cache::Insert(const Key& key, Held object, size_t bytes) {
  const auto drop = [](const leveldb::Slice&, void* held) { delete static_cast<Held*>(held); };
  cache_->Release(
      cache_->Insert(AsSlice(key), new Held(std::move(object)), bytes + kEntryOverheadBytes, drop));
}

}  // namespace tracezoom
