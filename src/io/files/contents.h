#pragma once

#include <string>

#include "io/bytes.h"

namespace sluice::io {

// Maps a large file. A small one, or a pipe, is read to its end.
[[nodiscard]] Bytes read_contents(const std::string& path);

}  // namespace sluice::io
