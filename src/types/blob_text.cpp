#include "types/blob_text.h"

#include <charconv>

#include "base/integers.h"

namespace sluice {
namespace {

void append_byte(std::string& out, char byte, std::string_view digits) {
  out += {digits[static_cast<u8>(byte) / 16], digits[static_cast<u8>(byte) % 16]};
}

}  // namespace

void append_blob(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '"') {
      out += byte;
    } else {
      append_byte(out += "\\x", byte, "0123456789ABCDEF");
    }
  }
}

std::optional<std::string> parse_hex(std::string_view digits) {
  std::string bytes;
  // An odd digit stands alone at the start.
  for (size_t size = 2 - (digits.size() % 2); !digits.empty(); size = 2) {
    u8 byte = 0;
    const char* const first = digits.data();
    if (std::from_chars(first, first + size, byte, 16).ptr != first + size) return std::nullopt;
    bytes += static_cast<char>(byte);
    digits.remove_prefix(size);
  }
  return bytes;
}

std::optional<std::string> parse_blob(std::string_view text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    if (static_cast<u8>(text[at]) >= 0x80) return std::nullopt;
    if (text[at] != '\\') {
      bytes += text[at];
      continue;
    }
    const bool is_whole = at + 3 < text.size() && text[at + 1] == 'x';
    const std::optional<std::string> byte =
        is_whole ? parse_hex(text.substr(at + 2, 2)) : std::nullopt;
    if (!byte) return std::nullopt;
    bytes += *byte;
    at += 3;
  }
  return bytes;
}

std::string uuid_of_bytes(std::string_view bytes) {
  std::string text;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at >= 4 && at <= 10 && at % 2 == 0) text += '-';
    append_byte(text, bytes[at], "0123456789abcdef");
  }
  return text;
}

std::optional<std::string> parse_uuid(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  std::string digits(text);
  std::erase(digits, '-');
  const std::optional<std::string> bytes = digits.size() == 32 ? parse_hex(digits) : std::nullopt;
  return bytes ? std::optional(uuid_of_bytes(*bytes)) : std::nullopt;
}

}  // namespace sluice
