#include "io/textual/encoding.h"

#include <iconv.h>

#include <cerrno>

#include "base/error.h"
#include "io/textual/faults.h"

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
  iconv_t converter = iconv_open("utf-8", name.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail(ErrorKind::Unsupported, "the encoding '{}' is not known", name);
  const std::unique_ptr<void, decltype(&iconv_close)> closer(converter, iconv_close);

  const Bytes bytes = source.read_all();
  const auto out = std::make_shared<Buffer<char>>();
  char* from = const_cast<char*>(bytes.view.data());
  int error = 0;
  for (size_t left = bytes.view.size(); left != 0 && (error == 0 || error == E2BIG);) {
    size_t room = left + (left / 16) + 16;
    out->resize(out->size() + room);
    char* to = out->data() + out->size() - room;
    error = iconv(converter, &from, &left, &to, &room) == SIZE_MAX ? errno : 0;
    out->resize(out->size() - room);
  }
  Source decoded({{out->data(), out->size()}, out});
  if (error == 0) return decoded;
  raise(decoded, {out->size(), fmt::format("the text is not valid {}{}", name,
                                           name == "windows-1252"
                                               ? "; encoding = 'iso-8859-1' accepts every byte"
                                               : "")});
}

size_t past_byte_order_mark(std::string_view utf8) {
  return utf8.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

}  // namespace sluice::io::textual
