#include "storage/encode/recode.h"

#include <algorithm>

#include "base/vectorised.h"

namespace sluice {
namespace {

struct Stretch {
  const Recoding* piece;
  u32 first;  // In the piece.
  u32 count;
  u32 target;  // In the joined column.
};

template <typename From, typename To>
void recode_stretch(std::span<const From> from, const Recoding& how, To null_code, To* to) {
  const auto offset = static_cast<To>(how.offset);
  if (!how.table.empty()) {
    const u64 last = how.table.size() - 1;
    std::ranges::transform(from, to, [table = how.table.data(), last](From code) {
      return static_cast<To>(table[std::min<u64>(code, last)]);
    });
  } else if (how.factor == 1) {
    transform_each(
        from.size(), to, [=](From code) { return static_cast<To>(offset + code); }, from.data());
  } else {
    std::ranges::transform(from, to, [offset, factor = how.factor](From code) {
      return static_cast<To>(offset + (factor * code));
    });
  }
  if (!how.null_code) return;
  const auto null = static_cast<From>(*how.null_code);
  for (size_t row = 0; row < from.size(); ++row) to[row] = from[row] == null ? null_code : to[row];
}

}  // namespace

Codes recode(std::span<const Recoding> pieces, const Encoding& joined, Workers& workers) {
  constexpr u32 kStretchRows = 4 * kRowGroupRows;
  std::vector<Stretch> stretches;
  u32 rows = 0;
  for (const Recoding& piece : pieces) {
    const u32 own = piece.codes->size();
    for (u32 first = 0; first < own; first += kStretchRows) {
      stretches.push_back({&piece, first, std::min(kStretchRows, own - first), rows + first});
    }
    rows += own;
  }
  Codes codes(joined.width(), rows);
  workers.for_each(stretches.size(), [&](size_t index, unsigned) {
    const Stretch& stretch = stretches[index];
    with_code_type(codes.width(), [&]<typename To>(To) {
      stretch.piece->codes->visit([&](const auto* from) {
        recode_stretch(std::span(from + stretch.first, stretch.count), *stretch.piece,
                       static_cast<To>(joined.null_code.value_or(0)),
                       codes.data<To>() + stretch.target);
      });
    });
  });
  return codes;
}

}  // namespace sluice
