#pragma once

#include <optional>

#include "types/vector.h"

namespace sluice::io {

// Some rows of a file that can be read without the rest. It is never empty.
struct Part {
  u32 rows = 0;
  u64 bytes = 0;  // Its share of the file, roughly.
};

// What a file says of one column in a part, without reading it.
struct Bounds {
  // Two rows. In SQL's order, no value is before the first or after the second.
  std::optional<Vector> ends;
  bool may_hold_null = true;
  bool may_hold_value = true;
};

}  // namespace sluice::io
