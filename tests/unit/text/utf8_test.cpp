#include "text/utf8.h"

#include <gtest/gtest.h>

namespace sluice::text {
namespace {

TEST(Utf8, DecodesTheEndsOfEachLength) {
  const std::initializer_list<std::pair<std::string_view, i32>> cases = {
      {"\x7f", 0x7f},     {"\u0080", 0x80},        {"\u07ff", 0x7ff},
      {"\u0800", 0x800},  {"\ud7ff", 0xd7ff},      {"\ue000", 0xe000},
      {"\uffff", 0xffff}, {"\U00010000", 0x10000}, {"\U0010ffff", 0x10ffff}};
  for (const auto& [text, value] : cases) {
    EXPECT_EQ(first_code_point(text).value, value);
    EXPECT_EQ(first_code_point(text).bytes, text.size());
  }
}

TEST(Utf8, RefusesStrayShortOverlongAndForbiddenSequences) {
  for (const char* bytes : {"\x80", "\xff", "\xc3", "\xe2\x82", "\xe2\x82z", "\xc1\xbf",
                            "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf", "\xed\xa0\x80", "\xed\xbf\xbf",
                            "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80"}) {
    EXPECT_EQ(find_invalid_utf8(std::string("é") + bytes), 2);
  }
}

}  // namespace
}  // namespace sluice::text
