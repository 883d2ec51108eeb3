#pragma once

#include <vector>

#include "io/parquet/footer.h"
#include "types/type.h"

namespace sluice::io::parquet {

// How a column without children is stored.
struct Leaf {
  size_t index = 0;  // Among a row group's chunks.
  Type type;
  Physical physical = Physical::Boolean;
  size_t size = 0;  // Of a plain value, unless each has its own. A boolean is widened to a byte.
  u32 value_level = 0;  // The definition level of a value. Any lower one is NULL.
  i64 multiplier = 1;
  i64 divisor = 1;

  [[nodiscard]] bool is_nullable() const { return value_level != 0; }
};

// A column with its levels, and those of its children: a struct's fields, or one for a list's items
// or a map's entries.
struct Tree {
  Leaf leaf;  // With children, it has only their first index and the type.
  size_t end_leaf = 0;
  u32 definition = 0;  // From this level on it is not NULL, and above it a list has items.
  u32 repetition = 0;  // How many lists are around it.
  std::vector<Tree> children;
};

struct Columns {
  Schema schema;
  std::vector<Tree> trees;  // For each field. That of an unsupported one means nothing.
};

// Throws unless every row group has a chunk for each leaf.
[[nodiscard]] Columns columns_of(const Footer& footer);

}  // namespace sluice::io::parquet
