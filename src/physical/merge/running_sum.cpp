#include "physical/merge/running_sum.h"

#include <bit>

#include "physical/program.h"
#include "types/ordinal.h"

namespace sluice::physical {

RunningSum::RunningSum(const Vector& values, const Vector* partner, const Vector* factor)
    : values_(values), partner_(partner), factor_(factor) {
  total_.resize(1);
  if (!values.type().is_real())
    total_.cover(0, values.type().storage() == Storage::Wide ? 128 : 64);
}

void RunningSum::change(size_t row, int sign) {
  if (!values_.valid(row) || (partner_ != nullptr && !partner_->valid(row))) return;
  count_ += sign;
  if (values_.type().is_real()) return change_real(row, sign);
  // In halves, since the least integer has no opposite.
  const i128 value = values_.integer(row);
  total_.add(0, i128{static_cast<u64>(value)} * sign, 0);
  total_.add(0, (value >> 64) * sign, 64);
}

void RunningSum::change_real(size_t row, int sign) {
  const double value = values_.values<double>()[row];
  const double factor = factor_ != nullptr ? factor_->values<double>()[row] : 1;
  if (!std::isfinite(value))
    non_finite_[static_cast<size_t>(std::countr_zero(non_finite_flags(value)))] += sign;
  if (!std::isfinite(value) || !std::isfinite(factor) || value == 0 || factor == 0) return;
  const Unpacked a = unpack(value);
  const Unpacked b = factor_ != nullptr ? unpack(factor) : Unpacked{1, 0};
  const i128 size = i128{a.mantissa} * b.mantissa;
  const int exponent = a.exponent + b.exponent;
  total_.cover(exponent, exponent + bits_in(a.mantissa) + bits_in(b.mantissa));
  total_.add(0, size * ((value < 0) == (factor < 0) ? sign : -sign), exponent);
}

u8 RunningSum::non_finite() const {
  unsigned flags = 0;
  for (size_t bit = 0; bit < non_finite_.size(); ++bit)
    flags |= (non_finite_[bit] != 0 ? 1U : 0U) << bit;
  return static_cast<u8>(flags);
}

}  // namespace sluice::physical
