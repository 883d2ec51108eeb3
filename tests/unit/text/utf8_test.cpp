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

std::optional<size_t> first_fault(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const CodePoint point = first_code_point(text.substr(at));
    if (point.value < 0) return at;
    at += point.bytes;
  }
  return std::nullopt;
}

TEST(Utf8, FindsTheFaultThatDecodingDoesAtAnyPlaceInABlock) {
  const std::string_view edges = "a\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5";
  const std::array<size_t, 8> places = {0, 12, 13, 15, 124, 125, 126, 127};
  for (size_t choice = 0; choice < 1 << 16; ++choice) {
    std::string bytes;
    for (int shift = 0; shift < 16; shift += 4) bytes += edges[(choice >> shift) % 16];
    for (const size_t place : {places[choice % 7], places[1 + (choice % 7)]}) {
      for (const char* rest : {"", "é"}) {
        const std::string text = std::string(place, 'x') + bytes + rest;
        ASSERT_EQ(find_invalid_utf8(text), first_fault(text)) << choice << " at " << place;
      }
    }
  }
}

}  // namespace
}  // namespace sluice::text
