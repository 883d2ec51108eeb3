#pragma once

#include <string_view>

#include "base/integers.h"

namespace sluice::io::parquet {

// The CRC-32 of gzip, which a page's header may give for its stored bytes.
[[nodiscard]] u32 page_checksum(std::string_view bytes);

}  // namespace sluice::io::parquet
