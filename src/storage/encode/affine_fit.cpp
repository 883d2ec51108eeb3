#include "storage/encode/affine_fit.h"

#include <utility>

#include "base/vectorised.h"
#include "storage/encode/exact_divisor.h"
#include "types/ordinal.h"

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
  const auto states = values.states();
  const Signed first = to_ordinal(all[row]);
  // The first value stands in for each NULL, where it changes nothing.
  const auto ordinal_at = [=](size_t at) {
    const Signed own = to_ordinal(all[at]);
    return states.empty() || states[at] == State::Valid ? own : first;
  };
  const auto [low, high] = vectorised([=] {
    std::pair ends{first, first};
    for (size_t at = 0; at < all.size(); ++at)
      ends = {std::min(ends.first, ordinal_at(at)), std::max(ends.second, ordinal_at(at))};
    return ends;
  });
  auto stride = distance<Unsigned>(low, high);
  while (stride > 1 && row < all.size()) {
    const auto offset = [&, low = low] {
      return static_cast<Unsigned>(ordinal_at(row)) - static_cast<Unsigned>(low);
    };
    if constexpr (std::is_same_v<Unsigned, u64>) {
      const ExactDivisor divisor(stride);
      while (row + 1 < all.size() && divisor.divides(offset())) ++row;
    }
    stride = common_divisor(stride, offset());
    ++row;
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

void AffineFit::include(const AffineFit& other) {
  if (other.range_) include(other.range_->low, other.range_->high, other.stride_);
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
