// Doubles seldom have codes of fewer than eight bytes. So their ordinals go straight to the
// column's own memory and become codes there, and no second copy is made.
#include <limits>
#include <numeric>

#include "base/vectorised.h"
#include "storage/encode/affine_fit.h"
#include "storage/encode/column_builder.h"
#include "storage/encode/encode.h"
#include "storage/encode/exact_divisor.h"
#include "storage/encode/used_entries.h"
#include "types/ordinal.h"

namespace sluice {
namespace {

// It would be a negative NaN's ordinal, and every NaN has the positive one.
constexpr auto kNullOrdinal = static_cast<u64>(std::numeric_limits<i64>::min());

class DoubleBuilder final : public ColumnBuilder {
 public:
  DoubleBuilder(std::span<const u32> part_rows, Workers& workers)
      : workers_(workers), ordinals_(sizeof(u64), std::reduce(part_rows.begin(), part_rows.end())) {
    for (u64* next = ordinals_.data<u64>(); const u32 rows : part_rows) {
      parts_.push_back({next});
      next += rows;
    }
  }

  void add(Place place, const Vector& values) override {
    Part& part = parts_[place.part];
    part.fit.include(values);
    part.exponents.include(exponents_of(values));
    transform_each(
        values.size(), part.next, [](double value) { return static_cast<u64>(ordinal_of(value)); },
        values.values<double>().data());
    const auto states = values.states();
    const auto or_null = [](u64 ordinal, State state) {
      return state == State::Valid ? ordinal : kNullOrdinal;
    };
    transform_each(states.size(), part.next, or_null, part.next, states.data());
    part.has_null |= std::ranges::count(states, State::Valid) != std::ssize(states);
    part.next += values.size();
  }

  void add(Place place, const Vector& entries, std::span<const i32> indices) override {
    Part& part = parts_[place.part];
    const UsedEntries used = find_used_entries(indices, entries.size());
    const Vector values = entries.take(used.entries);
    part.fit.include(values);
    part.exponents.include(exponents_of(values));
    part.has_null |= used.has_null;
    Buffer<u64> table(entries.size() + 1);
    table[0] = kNullOrdinal;  // For the index -1.
    std::ranges::transform(entries.values<double>(), table.begin() + 1,
                           [](double value) { return static_cast<u64>(ordinal_of(value)); });
    look_up(indices, table.data() + 1, part.next);
    part.next += indices.size();
  }

  ColumnPtr finish() override {
    Part whole;
    for (const Part& part : parts_) {
      whole.fit.include(part.fit);
      whole.exponents.include(part.exponents);
      whole.has_null |= part.has_null;
    }
    // The ordinals of doubles leave codes over.
    Encoding encoding = whole.fit.encoding(TypeId::Double).value();
    if (whole.has_null) encoding.null_code = encoding.max_code + 1;
    const u64* const ordinals = ordinals_.data<u64>();
    const u32 rows = ordinals_.size();
    Codes codes =
        encoding.width() == sizeof(u64) ? std::move(ordinals_) : Codes(encoding.width(), rows);
    with_code_type(codes.width(), [&]<typename Code>(Code) {
      encode({ordinals, rows}, encoding, codes.data<Code>());
    });
    return std::make_shared<Column>(std::move(encoding), std::move(codes), whole.exponents,
                                    workers_);
  }

 private:
  struct Part {
    u64* next = nullptr;
    AffineFit fit;
    ExponentRange exponents;
    bool has_null = false;
  };

  template <typename Code>
  void encode(std::span<const u64> ordinals, const Encoding& encoding, Code* codes) const {
    const auto code_of = [base = static_cast<u64>(encoding.base), null = encoding.max_code + 1,
                          stride = ExactDivisor(encoding.stride)](u64 ordinal) {
      return static_cast<Code>(ordinal == kNullOrdinal ? null : stride.quotient(ordinal - base));
    };
    workers_.for_each(ceil_div<size_t>(ordinals.size(), kRowGroupRows), [&](size_t job, unsigned) {
      const auto rest = ordinals.subspan(job * kRowGroupRows);
      transform_each(std::min<size_t>(rest.size(), kRowGroupRows), codes + (job * kRowGroupRows),
                     code_of, rest.data());
    });
  }

  Workers& workers_;
  Codes ordinals_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<ColumnBuilder> make_double_builder(std::span<const u32> part_rows,
                                                   Workers& workers) {
  return std::make_unique<DoubleBuilder>(part_rows, workers);
}

}  // namespace sluice
