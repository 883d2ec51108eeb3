#include "types/packed.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

namespace sluice::packed {
namespace {

// The values ascend. So must their items, each of which gives its value back and ends by itself.
template <typename T, typename Put, typename Get>
void expect_order_and_round_trip(const std::vector<T>& values, Put put_one, Get get_one) {
  Bytes bytes;
  for (const T& value : values) put_one(bytes, value);
  bytes += kNull;
  Buffer<Item> items;
  split(bytes, items);
  ASSERT_EQ(items.size(), values.size() + 1);
  EXPECT_EQ(std::ranges::adjacent_find(items, std::greater_equal()), items.end());
  for (size_t at = 0; at < values.size(); ++at) EXPECT_TRUE(get_one(items[at]) == values[at]) << at;
}

TEST(Packed, IntegersOfEveryLength) {
  std::vector<i128> values;
  for (int bits = 1; bits < 127; ++bits) {
    const i128 power = i128{1} << bits;
    values.insert(values.end(), {power - 1, power, -power, -power - 1});
  }
  values.insert(values.end(), {-1, 0});
  std::ranges::sort(values);
  expect_order_and_round_trip(values, put_integer, integer_in);
}

TEST(Packed, Floats) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  expect_order_and_round_trip<double>({-kInfinity, -1e300, -1, -5e-324, 0, 5e-324, 0.1, kInfinity},
                                      put_real, real_in);
}

TEST(Packed, TextWithTheBytesOfMarks) {
  using namespace std::string_literals;
  std::string scratch;
  expect_order_and_round_trip<std::string>(
      {"", "\0"s, "\0\0"s, "\0\1"s, "\1", "\1\1", "\2", "a", "a\0"s, "ab", "\xff"}, put_text,
      [&](Item item) { return text_in(item, scratch); });
}

}  // namespace
}  // namespace sluice::packed
