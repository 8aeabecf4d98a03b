#include "index/base/text.h"

#include "tests/support/testing.h"

namespace tracezoom {
namespace {

TEST(TextTest, InvalidBytesAreReplaced) {
  EXPECT_EQ(ToValidUtf8("é\xff|\xe2\x82"), "é\uFFFD|\uFFFD\uFFFD");
}

TEST(TextTest, NumbersSortByValue) {
  std::vector<std::string> names = {"r10", "r2b", "r02", "r2", "r", "q9"};
  std::sort(names.begin(), names.end(), NaturalLess);
  EXPECT_THAT(names, testing::ElementsAre("q9", "r", "r02", "r2", "r2b", "r10"));
}

}  // namespace
}  // namespace tracezoom
