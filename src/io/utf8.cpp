#include "io/utf8.h"

#include <utf8proc.h>

namespace sluice::io {
namespace {

bool is_ascii(std::string_view text) {
  u8 bits = 0;
  for (const char byte : text) bits |= static_cast<u8>(byte);
  return bits < 0x80;
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  if (static_cast<u8>(text.front()) < 0x80) return {static_cast<u8>(text.front()), 1};
  i32 value = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const u8*>(text.data()),
                                      static_cast<utf8proc_ssize_t>(text.size()), &value);
  return bytes < 0 ? CodePoint{-1, 1} : CodePoint{value, static_cast<size_t>(bytes)};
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

}  // namespace sluice::io
