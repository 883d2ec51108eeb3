#include "exec/sort/sort_values.h"

#include <numeric>

#include "base/error.h"
#include "exec/sort/sort.h"

namespace sluice::exec {
namespace {

// Up to here, comparing values takes less time than encoding them.
constexpr u64 kComparedRows = 256;

class Precedes {
 public:
  Precedes(const Batch& values, std::span<const SortKey> keys) {
    for (size_t key = 0; key < keys.size(); ++key) {
      const Vector& own = values.columns[key];
      with_storage(own.type().storage(), [&]<typename T>(T) {
        keys_.push_back({own.values<T>().data(), compare<T>, own.states(), &keys[key]});
      });
    }
  }

  bool operator()(u32 a, u32 b) const {
    for (const auto& [values, compare_rows, states, key] : keys_) {
      if (!states.empty() && (states[a] != State::Valid || states[b] != State::Valid)) {
        if (states[a] == states[b]) continue;
        return (states[a] != State::Valid) == key->nulls_first;
      }
      if (const int order = compare_rows(values, a, b)) return (order < 0) != key->descending;
    }
    return a < b;
  }

 private:
  struct Key {
    const void* values;
    int (*compare_rows)(const void* values, u32 a, u32 b);
    std::span<const State> states;
    const SortKey* key;
  };

  template <typename T>
  static int compare(const void* values, u32 a, u32 b) {
    const T* const all = static_cast<const T*>(values);
    if constexpr (std::is_same_v<T, std::string_view>) {
      return all[a].compare(all[b]);
    } else {
      return int{sql_less(all[b], all[a])} - int{sql_less(all[a], all[b])};
    }
  }

  std::vector<Key> keys_;
};

}  // namespace

// Once there are enough, most rows are ruled out by one comparison with the worst of them.
Buffer<u32> first_rows_of(const Batch& values, std::span<const SortKey> keys, size_t wanted) {
  const Precedes precedes(values, keys);
  Buffer<u32> rows;
  std::optional<u32> worst;
  const auto prune = [&] {
    const auto last = rows.begin() + static_cast<std::ptrdiff_t>(wanted - 1);
    std::ranges::nth_element(rows, last, cancellable(std::cref(precedes)));
    worst = *last;
    rows.resize(wanted);
  };
  for (u32 row = 0; row < values.rows && wanted != 0; ++row) {
    if (worst && precedes(*worst, row)) continue;
    rows.push_back(row);
    if (rows.size() == 2 * wanted) prune();
  }
  if (rows.size() > wanted) prune();
  return rows;
}

Task<Buffer<u32>> sort_list(const RowList& rows, std::span<const SortKey> keys, u64 wanted,
                            Workers& workers) {
  if (rows.size() > kSegmentRows)
    fail(ErrorKind::Unsupported, "sorting more than {} rows", kSegmentRows);
  const std::vector<ExprPtr> exprs = exprs_of(keys);
  const u64 kept = std::min(wanted, rows.size());
  if (kept <= kComparedRows && rows.size() <= kComparedRows * kComparedRows) {
    const Batch values = co_await evaluate_whole(rows, exprs, workers);
    Buffer<u32> first = first_rows_of(values, keys, static_cast<size_t>(kept));
    const Precedes precedes(values, keys);
    std::ranges::sort(first, std::cref(precedes));
    co_return first;
  }
  std::vector<SortColumn> columns;
  for (const SortKey& key : keys) {
    ColumnPtr column = co_await evaluate_to_column(rows, key.expr, workers);
    columns.push_back({std::move(column), key.descending, key.nulls_first});
  }
  const SortKeys words(std::move(columns));
  co_return co_await sort_rows(words, static_cast<u32>(rows.size()), wanted, workers);
}

}  // namespace sluice::exec
