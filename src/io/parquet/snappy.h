#pragma once

#include <span>
#include <string_view>

namespace sluice::io::parquet {

// False unless the bytes are valid and fill `out` exactly. `kSlack` bytes must follow both, and
// those after `out` are overwritten.
[[nodiscard]] bool decompress_snappy(std::string_view bytes, std::span<char> out);

}  // namespace sluice::io::parquet
