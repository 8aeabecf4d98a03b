#include "query/scan/arg_filter.h"

#include <gtest/gtest.h>

namespace tracezoom {
namespace {

bool PassesTest(absl::string_view test, const Arg::Value& value) {
  return ArgTest::Parse(test).Admits(&value);
}

TEST(ArgFilter, ANumberEqualsEverySpellingOfItButAStringOnlyItsOwn) {
  EXPECT_TRUE(PassesTest("k=1e-7", 1e-7));
  EXPECT_TRUE(PassesTest("k=0.0000001", 1e-7));
  EXPECT_TRUE(PassesTest("k=5.0", 5.0));
  EXPECT_TRUE(PassesTest("k=1e3", int64_t{1000}));
  EXPECT_FALSE(PassesTest("k!=1e3", int64_t{1000}));
  EXPECT_FALSE(PassesTest("k=9223372036854775808", uint64_t{9223372036854775809U}));
  EXPECT_FALSE(PassesTest("k=1e3", absl::string_view("1000")));
}

TEST(ArgFilter, SpaceInJsonCountsOnlyInsideStrings) {
  EXPECT_TRUE(PassesTest("k=[128, 1, 1]", JsonValue{"[128,1,1]"}));
  EXPECT_TRUE(PassesTest("k=[128,1,1]", JsonValue{"[ 128,\n1, 1 ]"}));
  EXPECT_FALSE(PassesTest("k=[128,1]", JsonValue{"[128,1,1]"}));
  EXPECT_FALSE(PassesTest(R"(k=["a b"])", JsonValue{R"(["ab"])"}));
  EXPECT_FALSE(PassesTest(R"(k=["a\" b"])", JsonValue{R"(["a\"b"])"}));
  EXPECT_TRUE(PassesTest(R"(k=["a\\", 1])", JsonValue{R"(["a\\",1])"}));
}

}  // namespace
}  // namespace tracezoom
