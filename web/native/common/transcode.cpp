#include "io/textual/transcode.h"

namespace sluice::io::textual {

// From `transcode.js`, on any thread. It only counts the bytes if `utf8` is null.
extern "C" Transcoding text_transcode(const char* encoding, const char* text, size_t bytes,
                                      char* utf8, size_t* utf8_bytes);

Transcoding transcode(std::string_view text, const std::string& encoding, Buffer<char>& utf8) {
  size_t bytes = 0;
  text_transcode(encoding.c_str(), text.data(), text.size(), nullptr, &bytes);
  utf8.resize(bytes);
  return text_transcode(encoding.c_str(), text.data(), text.size(), utf8.data(), &bytes);
}

}  // namespace sluice::io::textual
