#include "exec/sorted_list.h"

#include <algorithm>

namespace sluice::exec {
namespace {

// Sorts runs, then merges them in pairs.
template <typename T>
Task<Done> sort_in_steps(Buffer<T>& values, Workers& workers) {
  size_t run_size = size_t{1} << 15;
  const auto run = [&](size_t index) {
    const size_t first = std::min(index * run_size, values.size());
    return std::span(values).subspan(first, std::min(run_size, values.size() - first));
  };
  const auto less = cancellable([](T a, T b) { return sql_less(a, b); });
  const Workers::Body sort = [&](size_t index, unsigned) { std::ranges::sort(run(index), less); };
  co_await workers.run(ceil_div(values.size(), run_size), sort);

  Buffer<T> merged(values.size());
  const Workers::Body merge = [&](size_t pair, unsigned) {
    std::ranges::merge(run(2 * pair), run((2 * pair) + 1), &merged[2 * pair * run_size], less);
  };
  for (; run_size < values.size(); run_size *= 2) {
    co_await workers.run(ceil_div(values.size(), 2 * run_size), merge);
    values.swap(merged);
  }
  co_return Done{};
}

template <typename T>
Task<Vector> sorted_list_of(Type type, std::span<const Batch> batches, Workers& workers) {
  const auto rows = static_cast<size_t>(rows_in(batches));
  Buffer<T> values;
  values.reserve(rows);
  for (const Batch& batch : batches) {
    workers.throw_if_cancelled();
    const Vector& column = batch.columns[0];
    const std::span<const T> own = column.values<T>();
    for (size_t row = 0; row < batch.rows; ++row) {
      if (column.valid(row)) values.push_back(own[row]);
    }
  }
  co_await sort_in_steps(values, workers);
  const bool has_null = values.size() < rows;
  if (has_null) values.push_back(T{});
  Vector list(type, values.size());
  std::ranges::copy(values, list.values<T>().begin());
  if (has_null) list.set_state(list.size() - 1, sluice::State::Null);
  for (const Batch& batch : batches) list.keep_alive(batch.columns[0]);
  co_return list;
}

}  // namespace

Task<Vector> sorted_list(Type type, std::span<const Batch> batches, Workers& workers) {
  return with_storage(type.storage(),
                      [&]<typename T>(T) { return sorted_list_of<T>(type, batches, workers); });
}

}  // namespace sluice::exec
