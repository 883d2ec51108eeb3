// A page uses the browser's decoders, which spares it the download of iconv's tables.
#ifndef __EMSCRIPTEN__
#include "io/textual/transcode.h"

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <memory>

namespace sluice::io::textual {

Transcoding transcode(std::string_view text, const std::string& encoding, Buffer<char>& utf8) {
  iconv_t converter = iconv_open("utf-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return Transcoding::Unknown;
  const std::unique_ptr<void, decltype(&iconv_close)> closer(converter, iconv_close);

  char* from = const_cast<char*>(text.data());
  int error = 0;
  for (size_t left = text.size(); left != 0 && (error == 0 || error == E2BIG);) {
    size_t room = left + (left / 16) + 16;
    utf8.resize(utf8.size() + room);
    char* to = utf8.data() + utf8.size() - room;
    error = iconv(converter, &from, &left, &to, &room) == SIZE_MAX ? errno : 0;
    utf8.resize(utf8.size() - room);
  }
  return error == 0 ? Transcoding::Whole : Transcoding::Invalid;
}

}  // namespace sluice::io::textual
#endif
