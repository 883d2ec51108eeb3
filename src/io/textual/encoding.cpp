#include "io/textual/encoding.h"

#include "base/error.h"
#include "io/textual/faults.h"
#include "io/textual/transcode.h"

namespace sluice::io::textual {
namespace {

const char* marked_encoding(std::string_view start) {
  using namespace std::string_view_literals;
  using Mark = std::pair<std::string_view, const char*>;
  for (const auto& [mark, name] : {Mark{kByteOrderMark, ""}, Mark{"\xff\xfe\0\0"sv, "utf-32le"},
                                   Mark{"\0\0\xfe\xff"sv, "utf-32be"}, Mark{"\xff\xfe", "utf-16le"},
                                   Mark{"\xfe\xff", "utf-16be"}}) {
    if (start.starts_with(mark)) return name;
  }
  return nullptr;
}

}  // namespace

Source to_utf8(Source source, const std::string& encoding) {
  const char* const marked = marked_encoding(source.read(0, 4).text);
  const std::string name = marked != nullptr ? marked : encoding;
  if (name.empty()) return source;
  const auto out = std::make_shared<Buffer<char>>();
  const Transcoding outcome = transcode(source.read_all().view, name, *out);
  if (outcome == Transcoding::Unknown)
    fail(ErrorKind::Unsupported, "the encoding '{}' is not known", name);
  Source decoded({{out->data(), out->size()}, out});
  if (outcome == Transcoding::Whole) return decoded;
  raise(decoded, {out->size(), fmt::format("the text is not valid {}{}", name,
                                           name == "windows-1252"
                                               ? "; encoding = 'iso-8859-1' accepts every byte"
                                               : "")});
}

size_t past_byte_order_mark(std::string_view utf8) {
  return utf8.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

}  // namespace sluice::io::textual
