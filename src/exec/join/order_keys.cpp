#include "exec/join/order_keys.h"

#include "exec/compute.h"
#include "exec/list_rows.h"
#include "storage/encode/encode.h"
#include "types/ordinal.h"

namespace sluice::exec::join {

void OrderKeys::write(const Vector& values, u64* numbers) const {
  with_storage(values.type().storage(), [&]<typename T>(T) {
    constexpr u64 kSign = u64{1} << 63;
    std::ranges::transform(values.values<T>(), numbers, [&](T value) -> u64 {
      if constexpr (std::is_same_v<T, i64>) {
        return static_cast<u64>(value) ^ kSign;
      } else if constexpr (std::is_same_v<T, double>) {
        return static_cast<u64>(ordinal_of(value + 0.0)) ^ kSign;
      } else {
        const auto entries = dictionary_->values<T>();
        const auto place = std::ranges::lower_bound(entries, value);
        return (2 * static_cast<u64>(place - entries.begin())) +
               (place != entries.end() && *place == value ? 1 : 0);
      }
    });
  });
}

Task<OrderKeys::Keys> OrderKeys::of(const Chunk& chunk, ExprPtr expr, Workers& workers) const {
  const std::span<ExprPtr> only(&expr, 1);
  const RowList rows = list_rows(chunk, only);
  Keys keys{Buffer<u64>(chunk.rows), Buffer<u8>(chunk.rows)};
  const auto size = static_cast<size_t>(RowList::chunk_rows(only));
  const RowList::Take convert = [&](size_t index, unsigned, const Batch& batch) {
    const Vector& values = batch.columns.front();
    write(values, &keys.numbers[index * size]);
    for (size_t row = 0; row < batch.rows; ++row)
      keys.is_null[(index * size) + row] = values.valid(row) ? 0 : 1;
  };
  co_await rows.evaluate(only, convert, workers);
  co_return keys;
}

Task<OrderKeys> OrderKeys::for_build_side(const Chunk& build, ExprPtr expr, Workers& workers) {
  OrderKeys order;
  const Storage storage = expr->type.storage();
  if (storage == Storage::Text || storage == Storage::Wide) {
    const ColumnPtr column = co_await compute(build, expr, workers);
    order.dictionary_ = column->encoding().dictionary;
    if (!order.dictionary_)
      order.dictionary_ = encode_dictionary(column->decode(0, build.rows)).encoding.dictionary;
  }
  co_return order;
}

}  // namespace sluice::exec::join
