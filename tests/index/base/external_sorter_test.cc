#include "index/sort/external_sorter.h"

#include <random>

#include "index/base/parallel.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

struct Record {
  int64_t key;
  uint64_t serial;
  uint64_t payload;
  auto operator<=>(const Record&) const = default;
};

std::vector<Record> Drain(ExternalSorter<Record>& sorter) {
  std::vector<Record> records;
  SortedStream<Record> stream = Must(sorter.Finish());
  for (; !stream.done(); stream.Pop()) records.push_back(stream.front());
  Must(stream.status());
  return records;
}

TEST(ExternalSorterTest, SortsAtAnyBudgetFromManyThreads) {
  TempFolder folder;
  std::mt19937_64 random(1);
  for (const size_t budget : {0, 1000, 50'000, 10'000'000}) {
    std::vector<std::vector<Record>> parts(60);
    std::vector<Record> expected;
    for (auto& part : parts) {
      for (size_t n = random() % 400; n > 0; --n) {
        const int64_t key = static_cast<int64_t>(random()) >> (random() % 64);
        expected.push_back(part.emplace_back(Record{key, expected.size(), random()}));
      }
    }
    ExternalSorter<Record> sorter(budget, folder.path());
    for (const Record& record : parts[0]) ASSERT_OK(sorter.Add(record));
    ASSERT_OK(
        ParallelFor(parts.size() - 1, 3, [&](size_t i) { return sorter.AddAll(parts[i + 1]); }));
    EXPECT_EQ(sorter.size(), expected.size());
    std::sort(expected.begin(), expected.end());
    EXPECT_TRUE(Drain(sorter) == expected) << "budget " << budget;
    EXPECT_TRUE(Drain(sorter).empty());
  }
}

TEST(ExternalSorterTest, SaysWhereItCannotSpill) {
  ExternalSorter<Record> sorter(0, "/no/such/folder");
  EXPECT_THAT(sorter.AddAll(std::vector<Record>(100)), FailsWith("/no/such/folder"));
}

}  // namespace
}  // namespace tracezoom
