#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/integers.h"

namespace sluice::io::textual {

enum class Transcoding : u8 { Whole, Invalid, Unknown };

// Fills `utf8` as far as the text is valid. The platform supplies it: iconv, or the browser.
[[nodiscard]] Transcoding transcode(std::string_view text, const std::string& encoding,
                                    Buffer<char>& utf8);

}  // namespace sluice::io::textual
