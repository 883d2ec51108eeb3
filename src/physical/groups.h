// What a back end makes of a `GroupProgram`.
#pragma once

#include <functional>

#include "physical/program.h"

namespace sluice::physical {

// A measure's totals. A sum is the total over j of `digits[j][group] << 32 * j`, in any number of
// digits, each below 2^63. A Min or Max has one for each place, and one for any second
// operand. Every other measure has one.
using Digits = std::vector<Buffer<u64>>;

// Some of the groups that have live rows, in any order.
struct Groups {
  // Few enough that the steps which follow find them in the cache.
  static constexpr size_t kSlice = 8192;

  size_t count = 0;
  std::vector<Buffer<u64>> keys;
  std::vector<Digits> measures;

  [[nodiscard]] std::span<const u64> rows() const { return measures.front().front(); }
  [[nodiscard]] Groups take(std::span<const u32> groups) const;
};

struct GroupRange {
  const Groups* groups;
  size_t first;
  size_t end;
};

// Of at least one.
[[nodiscard]] Groups concatenate(std::span<const GroupRange> ranges);
[[nodiscard]] Groups concatenate(std::vector<Groups> slices);

// All the groups, in parts that threads can work out and consume without meeting. Millions of
// groups then never exist at once in this wide form.
struct GroupParts {
  using Emit = std::function<void(Groups slice)>;  // Never of none.

  size_t count = 0;
  std::function<void(size_t part, const Emit& emit)> make;  // Once for each part.
  std::optional<u32> failed_row;                            // The first live row with an Error.

  [[nodiscard]] Groups whole() const;
};

// `read(record)` for each record.
template <typename Word, typename Read>
Buffer<u64> column_of(std::span<const Word* const> records, Read read) {
  Buffer<u64> column(records.size());
  std::ranges::transform(records, column.begin(), read);
  return column;
}

}  // namespace sluice::physical
