// Arrow's format strings, to and from Sluice's types.
#pragma once

#include <optional>
#include <string>

#include "sluice/arrow_abi.h"
#include "types/type.h"

namespace sluice::io {

// How an array's values lie in its buffers.
enum class Layout : u8 {
  Nothing,
  Bits,
  Int8,
  Int16,
  Int32,
  Int64,
  Int128,
  Int256,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Half,
  Float,
  Double,
  Utf8,
  LargeUtf8,
  Utf8View,
  FixedBytes,
  Months,
  DaysAndMillis,
  MonthsDaysAndNanos,
  // These have children.
  List,
  LargeList,
  ListView,
  LargeListView,
  FixedList,
  Struct,
};

struct ArrowType {
  Type type;
  Layout layout = Layout::Nothing;
  // A stored value becomes `value * multiplier / divisor`, rounded down for a date, and else
  // towards zero.
  i64 multiplier = 1;
  i64 divisor = 1;
  // Of the indices, where the values are in a dictionary.
  std::optional<Layout> index_layout;
  size_t width = 0;  // The bytes or items in each value, if the layout is a fixed one.
  std::vector<ArrowType> children;
};

// Nothing for a type that Sluice cannot read. `levels` counts the nested types around it.
[[nodiscard]] std::optional<ArrowType> arrow_type_of(const ArrowSchema& column, int levels = 0);
// The fields of a record batch's schema, with distinct names.
[[nodiscard]] Schema schema_of(const ArrowSchema& batch);

// The format that DuckDB exports a type as, except that an INTERVAL without months is a duration.
[[nodiscard]] std::string format_of(Type type);

}  // namespace sluice::io
