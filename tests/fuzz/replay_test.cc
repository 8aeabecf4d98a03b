// The fuzzers' seeds, and the inputs with which they found faults.

#include "index/storage/path.h"
#include "index/storage/storage.h"
#include "tests/fuzz/check/check_input.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

TEST(FuzzReplay, KeptInputsPassEveryCheck) {
  for (const std::string folder : {"tests/data/fuzz", "tests/data/cases"}) {
    const std::vector<FileInfo> files = Must(StorageFor(folder).List(folder));
    ASSERT_THAT(files, testing::Not(testing::IsEmpty()));
    for (const FileInfo& file : files) {
      if (file.is_folder) continue;
      EXPECT_OK(CheckInput(Must(ReadFile(JoinPath(folder, file.name))))) << file.name;
    }
  }
}

}  // namespace
}  // namespace tracezoom
