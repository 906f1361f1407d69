#include "format/parquet/rle.h"

#include <gtest/gtest.h>

#include "testing/helpers.h"

namespace spile {
namespace {

using Values = std::vector<uint16_t>;

// Bit by bit, from the format's description.
Values Decode(const std::string& bytes, int width) {
  size_t at = 0;
  const auto take = [&](int bits) {
    unsigned value = 0;
    for (int i = 0; i < bits; ++i, ++at) value |= (bytes.at(at / 8) >> (at % 8) & 1U) << i;
    return value;
  };
  Values values;
  while (at < 8 * bytes.size()) {
    size_t header = 0;
    for (int shift = 0, more = 1; more != 0; shift += 7) {
      header |= size_t{take(7)} << shift;
      more = take(1);
    }
    if (header % 2 == 0) {
      values.insert(values.end(), header / 2, take((width + 7) / 8 * 8));
    } else {
      for (size_t i = 0; i < header / 2 * 8; ++i) values.push_back(take(width));
    }
  }
  return values;
}

TEST(Rle, RunsOfAnyLengthAndWidthComeBackAndStayWithinTheBound) {
  Random random;
  for (int width = 1; width <= 16; ++width) {
    for (const int longest_run : {1, 3, 9, 17, 50, 300}) {
      for (const size_t count : {0, 1, 7, 8, 9, 64, 515, 3000}) {
        Array<uint16_t> values;
        while (values.size() < count) {
          const size_t run = 1 + random.Below(longest_run);
          std::fill_n(values.Extend(run), run, random.Below(1 << width));
        }
        SCOPED_TRACE(testing::Message() << count << " values of " << width << " bits");
        Buffer out;
        EncodeRuns({values.data(), count}, width, out);
        ASSERT_LE(out.size(), MostEncoded(count, width));
        Values back = Decode(std::string(out.view()), width);
        ASSERT_LT(back.size() - count, 8U);
        back.resize(count);
        ASSERT_EQ(back, Values(values.data(), values.data() + count));
      }
    }
  }
}

// Each run costs headers, so the worst input alternates the shortest runs with packed groups.
TEST(Rle, TheBoundHoldsForRunsThatBarelyPay) {
  for (int width = 1; width <= 16; ++width) {
    for (const int run : {8, 9, 16, 24, 40, 64}) {
      for (const int packed : {0, 8, 512}) {
        Array<uint16_t> values;
        for (int i = 0; i < 40; ++i) {
          std::fill_n(values.Extend(run), run, i % 2);
          for (int j = 1; j <= packed; ++j) values.Push((i + j) % 2);
        }
        Buffer out;
        EncodeRuns({values.data(), values.size()}, width, out);
        ASSERT_LE(out.size(), MostEncoded(values.size(), width)) << width << " " << run;
      }
    }
  }
}

}  // namespace
}  // namespace spile
