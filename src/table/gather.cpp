#include "table/gather.h"

#include <algorithm>

#include "table/encode.h"

namespace sluice {

ColumnPtr gather(const Column& column, std::span<const u32> rows, Workers& workers) {
  Encoding encoding = column.encoding();
  if (!encoding.null_code && std::ranges::find(rows, kNoRow) != rows.end()) {
    if (encoding.max_code == ~u64{0}) {
      const std::vector<i32> indices(rows.begin(), rows.end());
      return encode_column(column.decode(0, column.rows()), indices, workers);
    }
    encoding.null_code = encoding.max_code + 1;
  }
  Codes codes(encoding.width(), static_cast<u32>(rows.size()));
  const u64 null = encoding.null_code.value_or(0);
  workers.for_each(ceil_div<size_t>(rows.size(), kRowGroupRows), [&](size_t group, unsigned) {
    const size_t first = group * kRowGroupRows;
    const auto own = rows.subspan(first, std::min<size_t>(kRowGroupRows, rows.size() - first));
    Buffer<u64> found(own.size());
    column.codes().visit([&](const auto* all) {
      std::ranges::transform(own, found.begin(),
                             [&](u32 row) { return row == kNoRow ? null : u64{all[row]}; });
    });
    codes.write(static_cast<u32>(first), found);
  });
  return std::make_shared<Column>(std::move(encoding), std::move(codes), column.window(), workers);
}

}  // namespace sluice
