#include "cpu/float_digits.h"

#include "base/vectorised.h"
#include "types/ordinal.h"

namespace sluice::cpu {
namespace {

u64 size_bits(double value) { return std::bit_cast<u64>(value) & (~u64{0} >> 1); }

// The place of the highest digit that is not 0, or -1.
int top_place(const double* values, u32 count) {
  const i64 greatest = vectorised([=] {
    i64 most = 0;
    for (size_t i = 0; i < count; ++i)
      most = std::max(most, static_cast<i64>(size_bits(values[i])));
    return most;
  });
  return greatest == 0 ? -1 : static_cast<int>((greatest >> 52) - 1023) / 32;
}

// Beside this, a smaller number is rounded to a multiple of 2^exponent, and the sum's last bits
// say which.
double rounder(int exponent) { return 1.5 * power_of_two(exponent + 52); }

// Moves a digit of each value to `out`, and returns whether anything is left.
template <bool kAdds>
bool take_digit(double* values, u32 count, int place, u64* out) {
  return vectorised([=, large = rounder(32 * place)] {
    u64 left = 0;
    for (size_t i = 0; i < count; ++i) {
      const double rounded = values[i] + large;
      const double rest = values[i] - (rounded - large);
      out[i] = (kAdds ? out[i] : 0) + std::bit_cast<u64>(rounded) - std::bit_cast<u64>(large);
      values[i] = rest;
      left |= std::bit_cast<u64>(rest);
    }
    return left << 1 != 0;
  });
}

// Two halves of 26 bits, whose products are exact (Dekker, 1971).
std::pair<double, double> halves_of(double value) {
  const double scaled = value * (0x1p27 + 1);
  const double high = scaled - (scaled - value);
  return {high, value - high};
}

}  // namespace

void FloatDigits::to_units(Units& values, u32 count, int low, const u32* counts) {
  // In two steps, as no double is 2^1074.
  const auto scale = [first = power_of_two(-low / 2),
                      second = power_of_two(-low - (-low / 2))](double value) {
    return std::abs(value) < INFINITY ? value * first * second : 0;
  };
  if (counts == nullptr) return transform_each(count, values.data(), scale, values.data());
  transform_each(
      count, values.data(), [scale](double value, u32 own) { return scale(own != 0 ? value : 0); },
      values.data(), counts);
}

void FloatDigits::cut(Units& values, u32 count, std::span<const u64*> out) {
  cut_sums(std::array{values.data()}, count, out);
}

// Each product is the sum of its nearest double and the error of that.
void FloatDigits::cut_products(Units& a, Units& b, u32 count, std::span<const u64*> out) {
  vectorised([x = a.data(), y = b.data(), count] {
    for (size_t i = 0; i < count; ++i) {
      const auto [x_high, x_low] = halves_of(x[i]);
      const auto [y_high, y_low] = halves_of(y[i]);
      const double nearest = x[i] * y[i];
      x[i] = nearest;
      y[i] =
          (((x_high * y_high) - nearest) + (x_high * y_low) + (x_low * y_high)) + (x_low * y_low);
    }
  });
  cut_sums(std::array{a.data(), b.data()}, count, out);
}

void FloatDigits::cut_sums(std::span<double* const> parts, u32 count, std::span<const u64*> out) {
  digits_.resize(out.size());
  std::ranges::fill(out, nullptr);
  for (double* const part : parts) {
    bool has_more = true;
    for (int place = top_place(part, count); place >= 0 && has_more; --place) {
      Buffer<u64>& digits = digits_.at(static_cast<size_t>(place));
      digits.resize(kBatchRows);
      const bool is_first =
          std::exchange(out[static_cast<size_t>(place)], digits.data()) == nullptr;
      has_more =
          (is_first ? take_digit<false> : take_digit<true>)(part, count, place, digits.data());
    }
  }
}

}  // namespace sluice::cpu
