#include "text/utf8.h"

#include <algorithm>
#include <array>
#include <bit>

#ifdef __EMSCRIPTEN__
#include <cwchar>
#else
#include <utf8proc.h>
#endif

namespace sluice::text {
namespace {

bool is_ascii(std::string_view text) {
  u8 bits = 0;
  for (const char byte : text) bits |= static_cast<u8>(byte);
  return bits < 0x80;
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
    if ((byte & 0xc0) != 0x80) return kInvalid;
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
  constexpr size_t kBlock = 128;
  for (size_t at = 0; at < text.size();) {
    const std::string_view block = text.substr(at, kBlock);
    const size_t end = at + block.size();
    if (is_ascii(block)) at = end;
    while (at < end) {
      const CodePoint point = first_code_point(text.substr(at));
      if (point.value < 0) return at;
      at += point.bytes;
    }
  }
  return std::nullopt;
}

}  // namespace sluice::text
