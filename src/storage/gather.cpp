#include "storage/gather.h"

#include <algorithm>
#include <atomic>

#include "storage/encode/encode.h"

namespace sluice {

Task<ColumnPtr> gather(const Column& column, std::span<const u32> rows, Workers& workers) {
  Encoding encoding = column.encoding();
  const auto groups = ceil_div<size_t>(rows.size(), kRowGroupRows);
  const auto rows_of = [rows](size_t group) {
    const size_t first = group * kRowGroupRows;
    return rows.subspan(first, std::min<size_t>(kRowGroupRows, rows.size() - first));
  };
  std::atomic<bool> adds_null = false;
  const Workers::Body find_null = [&](size_t group, unsigned) {
    if (std::ranges::count(rows_of(group), kNoRow) != 0) adds_null = true;
  };
  if (!encoding.null_code) co_await workers.run(groups, find_null);
  if (adds_null) {
    if (encoding.max_code == ~u64{0}) {
      const Buffer<i32> indices(rows.begin(), rows.end());
      co_return encode_column(column.decode(0, column.rows()), indices, workers);
    }
    encoding.null_code = encoding.max_code + 1;
  }
  Codes codes(encoding.width(), static_cast<u32>(rows.size()));
  const u64 null = encoding.null_code.value_or(0);
  const Workers::Body copy = [&](size_t group, unsigned) {
    const std::span<const u32> own = rows_of(group);
    Buffer<u64> found(own.size());
    column.codes().visit([&](const auto* all) {
      std::ranges::transform(own, found.begin(),
                             [&](u32 row) { return row == kNoRow ? null : u64{all[row]}; });
    });
    codes.write(static_cast<u32>(group) * kRowGroupRows, found);
  };
  co_await workers.run(groups, copy);
  co_return std::make_shared<Column>(std::move(encoding), std::move(codes), column.window(),
                                     workers);
}

}  // namespace sluice
