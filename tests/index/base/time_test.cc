#include "index/model/time.h"

#include <random>

#include "tests/support/testing.h"

namespace tracezoom {
namespace {

std::string Reread(absl::string_view micros) {
  const auto time = ParseDecimalTime(micros, kMicrosecond);
  return time ? DecimalTime(*time, kMicrosecond) : "refused";
}

TEST(TimeTest, DecimalsAreExactToThePicosecond) {
  EXPECT_EQ(Reread("1790000000000000.130"), "1790000000000000.13");
  EXPECT_EQ(Reread("-0.0000015"), "-0.000002");
  EXPECT_EQ(Reread("1.5E+3"), "1500");
  EXPECT_EQ(Reread("1e-400"), "0");
  EXPECT_EQ(Reread("0.1000000000000000000000000000000000000000000000009"), "0.1");
  EXPECT_TRUE(ParseDecimalTime("1e400", 1) == kMaxWidePicos);
  for (const char* bad : {"", "-", ".", "1e", "1 2", "0x10", "nan"}) {
    EXPECT_EQ(Reread(bad), "refused") << bad;
  }
}

TEST(TimeTest, WhatIsWrittenReadsBack) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10000; ++i) {
    const WidePicos time = WidePicos{static_cast<int64_t>(random()) >> (random() % 64)} * (i + 1);
    ASSERT_TRUE(ParseDecimalTime(DecimalTime(time, kNanosecond), kNanosecond) == time);
  }
}

TEST(TimeTest, Units) {
  EXPECT_EQ(ParseTimeWithUnit("1.5ms"), 1500 * kMicrosecond);
  EXPECT_EQ(ParseTimeWithUnit("2 min"), 120 * kSecond);
  EXPECT_EQ(ParseTimeWithUnit("7"), 7 * kNanosecond);
  EXPECT_EQ(ParseTimeWithUnit("3 parsecs"), std::nullopt);
  EXPECT_EQ(ParseTimeWithUnit("9000h"), std::nullopt);
  EXPECT_EQ(ReadableTime(1250 * kMicrosecond), "1.25 ms");
  EXPECT_EQ(ReadableTime(12), "12 ps");
}

}  // namespace
}  // namespace tracezoom
