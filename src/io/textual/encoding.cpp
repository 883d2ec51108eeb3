// Not iconv: the browser's engine has no room for its tables, and every host must agree.
#include "io/textual/encoding.h"

#include "base/buffer.h"
#include "base/error.h"
#include "io/textual/faults.h"
#include "text/utf8.h"

namespace sluice::io::textual {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

Encoding find_encoding(std::string_view bytes, Encoding asked) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv))
    fail(ErrorKind::Unsupported, "the text is UTF-32, which is not supported; save it as UTF-8");
  if (bytes.starts_with(kUtf8Mark)) return Encoding::Detected;
  if (bytes.starts_with("\xff\xfe")) return Encoding::Utf16Little;
  if (bytes.starts_with("\xfe\xff")) return Encoding::Utf16Big;
  if (asked != Encoding::Detected || bytes.size() < 2) return asked;
  // Without a mark, UTF-16 shows by the zero byte of an ASCII character.
  const size_t zero = bytes.substr(0, 256).find('\0');
  if (zero == std::string_view::npos || bytes.size() % 2 != 0) return asked;
  if (zero > 1 && !text::find_invalid_utf8(bytes.substr(0, zero))) return asked;
  return zero % 2 == 0 ? Encoding::Utf16Big : Encoding::Utf16Little;
}

void append(Buffer<char>& out, char32_t point) {
  if (point < 0x80) return out.push_back(static_cast<char>(point));
  const std::string bytes = text::spell_code_point(point);
  out.insert(out.end(), bytes.begin(), bytes.end());
}

void decode_windows_1252(std::string_view bytes, Buffer<char>& out) {
  // The bytes from 0x80. The five without a character keep their numbers, as in browsers.
  constexpr std::u32string_view kPunctuation = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
  static_assert(kPunctuation.size() == 32);
  for (const char byte : bytes) {
    const char32_t code = static_cast<u8>(byte);
    append(out, code - 0x80 < kPunctuation.size() ? kPunctuation[code - 0x80] : code);
  }
}

void decode_utf16(std::string_view bytes, bool is_big_endian, Buffer<char>& out) {
  const auto unit_at = [&](size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return text::kFirstSurrogate;
    const u32 first = static_cast<u8>(bytes[at]);
    const u32 second = static_cast<u8>(bytes[at + 1]);
    return is_big_endian ? (first << 8) | second : (second << 8) | first;
  };
  for (size_t at = 0; at < bytes.size(); at += 2) {
    std::optional<char32_t> point = unit_at(at);
    if (text::is_surrogate(*point)) {
      at += 2;
      point = text::join_surrogates(*point, unit_at(at));
    }
    if (!point) raise({out.data(), out.size()}, {out.size(), "the text is not valid UTF-16"});
    append(out, *point);
  }
}

}  // namespace

Bytes to_utf8(Bytes bytes, Encoding encoding) {
  encoding = find_encoding(bytes.view, encoding);
  if (encoding == Encoding::Detected) return bytes;
  const auto out = std::make_shared<Buffer<char>>();
  if (encoding == Encoding::Windows1252) {
    out->reserve(bytes.view.size() + (bytes.view.size() / 16));
    decode_windows_1252(bytes.view, *out);
  } else {
    out->reserve((bytes.view.size() / 2) + (bytes.view.size() / 16));
    decode_utf16(bytes.view, encoding == Encoding::Utf16Big, *out);
  }
  return {{out->data(), out->size()}, out};
}

size_t past_byte_order_mark(std::string_view utf8) {
  return utf8.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0;
}

}  // namespace sluice::io::textual
