#include "table/affine_fit.h"

#include <utility>

#include "table/ordinal.h"

namespace sluice {
namespace {

template <typename Unsigned>
Unsigned common_divisor(Unsigned a, Unsigned b) {
  while (a != 0) b = std::exchange(a, b % a);
  return b;
}

template <typename Unsigned, typename Signed>
Unsigned distance(Signed a, Signed b) {
  return static_cast<Unsigned>(std::max(a, b)) - static_cast<Unsigned>(std::min(a, b));
}

}  // namespace

template <typename T, typename ToOrdinal>
void AffineFit::include_valid(const Vector& values, ToOrdinal to_ordinal) {
  using Signed = decltype(to_ordinal(T{}));
  using Unsigned = std::conditional_t<std::is_same_v<Signed, i128>, u128, u64>;
  const auto all = values.values<T>();
  size_t row = 0;
  while (row < all.size() && !values.valid(row)) ++row;
  if (row == all.size()) return;
  Signed previous = to_ordinal(all[row]);
  Signed low = previous;
  Signed high = previous;
  Unsigned stride = 0;
  for (; row < all.size(); ++row) {
    if (!values.valid(row)) continue;
    const Signed ordinal = to_ordinal(all[row]);
    low = std::min(low, ordinal);
    high = std::max(high, ordinal);
    if (stride != 1 && ordinal != previous) {
      stride = common_divisor(stride, distance<Unsigned>(ordinal, previous));
      previous = ordinal;
    }
  }
  include(low, high, stride);
}

void AffineFit::include(const Vector& values) {
  const Type type = values.type();
  if (type.id == TypeId::Double) {
    include_valid<double>(values, [](double x) { return ordinal_of(x); });
  } else if (type.id == TypeId::Float) {
    include_valid<double>(values, [](double x) { return ordinal_of(static_cast<float>(x)); });
  } else if (type.storage() == Storage::Wide) {
    include_valid<i128>(values, [](i128 x) { return x; });
  } else {
    include_valid<i64>(values, [](i64 x) { return x; });
  }
}

void AffineFit::include(const Encoding& encoding) {
  include(encoding.base, encoding.ordinal(encoding.max_code),
          encoding.max_code == 0 ? 0 : encoding.stride);
}

void AffineFit::include(i128 low, i128 high, u128 stride) {
  if (range_) {
    stride = common_divisor(common_divisor(stride_, stride), distance<u128>(low, range_->low));
    low = std::min(low, range_->low);
    high = std::max(high, range_->high);
  }
  range_ = {low, high};
  stride_ = stride;
}

std::optional<Encoding> AffineFit::encoding(Type type) const {
  if (!range_) return Encoding{.type = type};
  const u128 stride = std::max<u128>(stride_, 1);
  const u128 max_code = distance<u128>(range_->low, range_->high) / stride;
  if (bits_in(stride) > 64 || bits_in(max_code) > 64) return std::nullopt;
  return Encoding{.type = type,
                  .base = range_->low,
                  .stride = static_cast<u64>(stride),
                  .max_code = static_cast<u64>(max_code)};
}

}  // namespace sluice
