#include "index/write/block_writer.h"

#include "index/format/compression.h"
#include "index/format/manifest.h"

namespace tracezoom {

namespace {

// In a row, an entry's order is its page, and in so many bits below that its height and place.
constexpr int kInPageBits = 16;

}  // namespace

BlockWriter::Entry BlockWriter::Entry::InRow(TrackNumber track, uint32_t row, int height,
                                             uint64_t place, Node node) {
  const uint64_t width = PageNodesAtHeight(height);
  return {ListKey::Of(track, row, height),
          (place / width << kInPageBits) + height * kPageNodes + place % width, node};
}

BlockWriter::BlockWriter(const BuildOptions& options)
    : folder_(options.folder),
      tables_(options.folder, options.table_bytes),
      entries_(options.small_sorter_bytes(), options.scratch_folder) {}

absl::Status BlockWriter::Add(Entry entry, absl::string_view bytes) {
  std::string stored = CompressBlock(bytes);
  const std::lock_guard lock(mutex_);
  entry.node.block = next_block_;
  if (entry.node.level != Node::kNoTile) {
    TZ_RETURN_IF_ERROR(AddValue(BlockKey(next_block_++), std::move(stored)));
  }
  return entries_.Add(entry);
}

absl::Status BlockWriter::AddValue(const std::string& key, std::string stored) {
  AppendValueChecksum(key, stored);
  return tables_.Add(key, stored);
}

absl::Status BlockWriter::Publish(stored::Manifest& manifest) {
  std::array<uint64_t, kSeriesCount> series_blocks{};
  TZ_RETURN_IF_ERROR(WriteDirectory(series_blocks));
  manifest.mutable_series_blocks()->Assign(series_blocks.begin(), series_blocks.end());
  TZ_ASSIGN_OR_RETURN(const auto tables, tables_.Finish());
  for (const TableWriter::Table& table : tables) {
    stored::Table& listed = *manifest.add_tables();
    listed.set_file(table.file);
    listed.set_size(table.size);
    listed.set_last_key(table.last_key);
    listed.set_checksum(table.checksum);
  }
  TZ_RETURN_IF_ERROR(WriteManifest(folder_, manifest));
  tables_.Keep();
  return absl::OkStatus();
}

absl::Status BlockWriter::WriteDirectory(std::array<uint64_t, kSeriesCount>& series_blocks) {
  TZ_ASSIGN_OR_RETURN(SortedStream<Entry> entries, entries_.Finish());
  std::vector<Node> nodes;
  ByteWriter page_bytes;
  while (!entries.done()) {
    const ListKey list = entries.front().list;
    const auto in_list = [&] { return !entries.done() && entries.front().list == list; };
    for (uint64_t page = 0; in_list(); ++page) {
      const auto in_page = [&] {
        return list.section == ListKey::kRows ? entries.front().order >> kInPageBits == page
                                              : nodes.size() < kPageNodes;
      };
      for (nodes.clear(); in_list() && in_page(); entries.Pop())
        nodes.push_back(entries.front().node);
      if (list.section != ListKey::kRows) series_blocks[list.section] += nodes.size();
      page_bytes.Clear();
      EncodeRecords(nodes, page_bytes);
      TZ_RETURN_IF_ERROR(AddValue(PageKey(list, page), CompressBlock(page_bytes.view())));
    }
  }
  return entries.status();
}

}  // namespace tracezoom
