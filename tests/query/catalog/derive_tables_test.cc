#include "query/catalog/derive_tables.h"

#include <filesystem>

#include "tests/query/catalog/messy_folder.h"

namespace tracezoom {
namespace {

using testing::ElementsAre;

class DerivedTables : public MessyFolder {
 protected:
  void AddHost(int steps) {
    std::string text = "[";
    for (int step = 0; step < steps; ++step) {
      absl::StrAppend(&text, step == 0 ? "" : ",", R"({"ph":"X","name":"ProfilerStep#)", step,
                      R"(","pid":1,"ts":)", 10 * step, R"(,"dur":9})");
    }
    const std::string path = Write(absl::StrCat("job/", traces_.size(), ".json"), text + "]");
    traces_.emplace_back().piece.path = path;
    Progress progress;
    folders_.push_back(Must(EnsureIndex(path, {}, progress)).folder);
  }

  // Gives whether each host then has its step table.
  std::vector<bool> Derive(size_t memory_bytes, size_t least_bytes) {
    BatchProgress progress;
    DeriveTables(
        folders_, traces_, {.memory_bytes = memory_bytes, .threads = 2}, progress,
        [] { return false; }, least_bytes);
    std::vector<bool> has_table;
    has_table.reserve(folders_.size());
    for (const std::string& folder : folders_)
      has_table.push_back(std::filesystem::exists(folder + "/steps.tzwork"));
    return has_table;
  }

 private:
  std::vector<BatchFile> traces_;
  std::vector<std::string> folders_;
};

TEST_F(DerivedTables, AHostThatDoesNotFitIsLeftToAQuery) {
  constexpr size_t kFew = MemoryBudget::kMinBytes;
  AddHost(150'000);
  AddHost(10);
  EXPECT_THAT(Derive(kFew, kFew), ElementsAre(false, true));
  EXPECT_THAT(Derive(kFew, kLeastDerivingBytes), ElementsAre(true, true));
}

TEST_F(DerivedTables, HostsThatDoNotFitTogetherAreMadeInTurn) {
  AddHost(500'000);
  AddHost(500'000);
  EXPECT_THAT(Derive(size_t{192} << 20, size_t{192} << 20), ElementsAre(true, true));
}

}  // namespace
}  // namespace tracezoom
