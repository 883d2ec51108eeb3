// A table's codes as bytes, for another process of the same release or a temporary file. It is no
// storage format: its version changes with the encodings, and only its length is checked.
#pragma once

#include <string>
#include <string_view>

#include "storage/table.h"

namespace sluice {

[[nodiscard]] std::string write_image(Table& table, Workers& workers);
[[nodiscard]] TablePtr read_image(std::string_view image, Workers& workers);

}  // namespace sluice
