#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "base/integers.h"

namespace sluice::physical {

// A quantile lies `share` of the way from the value of one rank to that of its neighbour.
struct QuantilePlace {
  u64 from;
  u64 to;
  double share;

  QuantilePlace(u64 count, double fraction) {
    const double place = static_cast<double>(count - 1) * std::abs(fraction);
    const auto rank = [&](double at) {
      return fraction < 0 ? count - 1 - static_cast<u64>(at) : static_cast<u64>(at);
    };
    from = rank(std::floor(place));
    to = rank(std::ceil(place));
    share = place - std::floor(place);
  }
};

template <typename T>
struct Repeated {
  T value;
  u64 times;
};

// The value that would have this index if all were written out in order. It reorders them.
template <typename T>
T value_at_rank(std::span<Repeated<T>> values, u64 rank) {
  while (values.size() > 1) {
    const size_t half = values.size() / 2;
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(half), {},
                             &Repeated<T>::value);
    u64 below = 0;
    for (const Repeated<T>& each : values.first(half)) below += each.times;
    values = rank < below ? values.first(half) : values.subspan(half);
    if (rank >= below) rank -= below;
  }
  return values.front().value;
}

}  // namespace sluice::physical
