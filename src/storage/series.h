// Tables whose rows are counted out, and not loaded. Each is made when it is first scanned.
#pragma once

#include "storage/table.h"

namespace sluice {

// `first`, `first + step` and so on, which all fit a Narrow type.
struct Series {
  i64 first = 0;
  i64 step = 1;
  u32 rows = 0;  // At most `kSegmentRows`.
};

[[nodiscard]] TablePtr make_series_table(Field field, Series series);
// What that was given. For any other table it has no rows.
[[nodiscard]] Series series_of(const Table& table);
// The same rows and columns, and then a BIGINT that counts them from 0.
[[nodiscard]] TablePtr with_row_numbers(TablePtr table);

}  // namespace sluice
