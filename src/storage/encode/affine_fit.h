#pragma once

#include <optional>
#include <span>

#include "storage/encoding.h"

namespace sluice {

// Finds the narrowest `base + stride * code` that reaches every ordinal it has been shown.
class AffineFit {
 public:
  void include(const Vector& values);
  // The values of an affine encoding.
  void include(const Encoding& encoding);
  void include(const AffineFit& other);

  // Without a null code. Nothing when 64-bit codes cannot span the ordinals.
  [[nodiscard]] std::optional<Encoding> encoding(Type type) const;

 private:
  template <typename T, typename ToOrdinal>
  void include_valid(const Vector& values, ToOrdinal to_ordinal);
  void include(i128 low, i128 high, u128 stride);

  std::optional<Interval> range_;
  u128 stride_ = 0;  // 0 while there is one ordinal.
};

}  // namespace sluice
