#pragma once

#include <optional>
#include <span>

#include "storage/column.h"

namespace sluice {

// A piece's codes, and what takes them to a joined column's: `table` if there is one, else
// `offset + factor * code`.
struct Recoding {
  const Codes* codes = nullptr;
  std::optional<u64> null_code;  // Becomes the joined encoding's.
  std::span<const u32> table;
  u64 offset = 0;
  u64 factor = 1;
};

// The pieces' rows in order.
[[nodiscard]] Codes recode(std::span<const Recoding> pieces, const Encoding& joined,
                           Workers& workers);

}  // namespace sluice
