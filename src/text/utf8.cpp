#include "text/utf8.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#ifdef __EMSCRIPTEN__
#include <cwchar>
#else
#include <utf8proc.h>
#endif

#include "text/characters.h"

namespace sluice::text {
namespace {

constexpr size_t kBlock = 128;

// Each byte is judged by the three before it, without a branch, so compilers vectorise this.
bool is_whole_and_valid(std::string_view block) {
  constexpr size_t kBefore = 3;
  constexpr size_t kLanes = 16;
  std::array<u8, kBefore + kBlock + kLanes> padded{};
  std::memcpy(&padded[kBefore], block.data(), block.size());
  std::array<u8, kLanes> faults{};
  const auto flag = [](bool condition) { return static_cast<u8>(condition); };
  // It runs a byte past the end, which a character that was cut short would need.
  for (size_t first = 0; first <= block.size(); first += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const u8* const at = &padded[first + lane];
      const u8 last = at[2];
      const u8 byte = at[3];
      const u8 must_continue = flag(last >= 0xc0) | flag(at[1] >= 0xe0) | flag(at[0] >= 0xf0);
      faults[lane] |= must_continue ^ flag((byte & 0xc0) == 0x80);
      faults[lane] |= flag((byte & 0xfe) == 0xc0) | flag(byte > 0xf4);
      // Forms that are too long, surrogates, and what lies beyond U+10FFFF.
      faults[lane] |=
          (flag(last == 0xe0) & flag(byte < 0xa0)) | (flag(last == 0xf0) & flag(byte < 0x90));
      faults[lane] |=
          (flag(last == 0xed) & flag(byte >= 0xa0)) | (flag(last == 0xf4) & flag(byte >= 0x90));
    }
  }
  return faults == std::array<u8, kLanes>{};
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  constexpr CodePoint kInvalid{-1, 1};
  constexpr std::array kLeastByLength = {0x80, 0x800, 0x10000};
  const auto lead = static_cast<u8>(text.front());
  if (lead < 0x80) return {lead, 1};
  const auto bytes = static_cast<size_t>(std::countl_one(lead));
  if (bytes < 2 || bytes > std::min<size_t>(4, text.size())) return kInvalid;
  i32 value = lead & (0x7f >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!is_continuation(byte)) return kInvalid;
    value = (value << 6) | (byte & 0x3f);
  }
  const bool surrogate = value >= 0xd800 && value <= 0xdfff;
  if (value < kLeastByLength[bytes - 2] || value > 0x10ffff || surrogate) return kInvalid;
  return {value, bytes};
}

size_t terminal_columns(i32 point) {
#ifdef __EMSCRIPTEN__
  // This C library, unlike others, gives the same answer in every locale.
  return static_cast<size_t>(std::max(wcwidth(static_cast<wchar_t>(point)), 0));
#else
  return static_cast<size_t>(utf8proc_charwidth(point));
#endif
}

std::optional<size_t> find_invalid_utf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    size_t end = std::min(at + kBlock, text.size());
    for (int back = 0; back < 3 && end < text.size() && is_continuation(text[end]); ++back) --end;
    const std::string_view block = text.substr(at, end - at);
    if (is_ascii(block) || is_whole_and_valid(block)) at = end;
    while (at < end) {
      const CodePoint point = first_code_point(text.substr(at));
      if (point.value < 0) return at;
      at += point.bytes;
    }
  }
  return std::nullopt;
}

std::string spell_code_point(char32_t point) {
  std::string bytes;
  append_character(bytes, point);
  return bytes;
}

std::optional<char32_t> combine_surrogates(char32_t high, char32_t low) {
  constexpr char32_t kEach = 0x400;
  high -= kFirstSurrogate;
  low -= kFirstSurrogate + kEach;
  if (high >= kEach || low >= kEach) return std::nullopt;
  return 0x10000 + (high * kEach) + low;
}

}  // namespace sluice::text
