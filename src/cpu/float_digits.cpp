#include "cpu/float_digits.h"

#include "base/vectorised.h"
#include "types/ordinal.h"

namespace sluice::cpu {
namespace {

// A number below 2^(exponent + 51) is rounded to a multiple of 2^exponent by adding this, and the
// last bits of the sum say which.
struct Rounder {
  explicit Rounder(int exponent) : large(1.5 * power_of_two(exponent + 52)) {}

  // Returns that multiple, and leaves the rest.
  u64 take(double& value) const {
    const double rounded = value + large;
    value -= rounded - large;
    return std::bit_cast<u64>(rounded) - std::bit_cast<u64>(large);
  }

  double large;
};

// Returns whether anything is left.
template <bool kAdds>
bool take_digit(const double* values, u32 count, int place, double* rests, u64* out) {
  return vectorised([=, rounder = Rounder(32 * place)] {
    u64 left = 0;
    for (size_t i = 0; i < count; ++i) {
      double value = values[i];
      out[i] = (kAdds ? out[i] : 0) + rounder.take(value);
      left |= std::bit_cast<u64>(rests[i] = value);
    }
    return left << 1 != 0;
  });
}

void add_at(u64 total, int exponent, std::span<u64> digits) {
  i128 rest = i128{static_cast<i64>(total)} * (i64{1} << (exponent % 32));
  // A row that fails may have any value.
  size_t place = std::min(static_cast<size_t>(exponent / 32), digits.size() - 1);
  for (; place + 1 < digits.size() && rest != static_cast<i32>(rest); ++place) {
    digits[place] += static_cast<u64>(i64{static_cast<i32>(rest)});
    rest = (rest - static_cast<i32>(rest)) >> 32;
  }
  digits[place] += static_cast<u64>(rest);
}

// Two halves of 26 bits, whose products are exact (Dekker, 1971).
std::pair<double, double> halves_of(double value) {
  const double scaled = value * (0x1p27 + 1);
  const double high = scaled - (scaled - value);
  return {high, value - high};
}

double error_by_halves(double x, double y) {
  const auto [x_high, x_low] = halves_of(x);
  const auto [y_high, y_low] = halves_of(y);
  return (((x_high * y_high) - (x * y)) + (x_high * y_low) + (x_low * y_high)) + (x_low * y_low);
}

}  // namespace

void Units::read(std::span<const double> reals, int low, const u32* counts) {
  count = static_cast<u32>(reals.size());
  // In two steps, as no double is 2^1074.
  const auto scale = [=, out = values.data(), first = power_of_two(-low / 2),
                      second = power_of_two(-low - (-low / 2))](auto is_counted) {
    return vectorised([=] {
      i64 greatest = 0;
      for (size_t i = 0; i < reals.size(); ++i) {
        const double scaled = reals[i] * first * second;
        const double units = is_counted(i) && std::abs(scaled) < INFINITY ? scaled : 0;
        greatest = std::max(greatest, std::bit_cast<i64>(std::abs(out[i] = units)));
      }
      return greatest;
    });
  };
  const i64 greatest = counts == nullptr ? scale([](size_t) { return true; })
                                         : scale([counts](size_t i) { return counts[i] != 0; });
  bits = std::max(static_cast<int>(greatest >> 52) - 1022, 0);
}

void Units::multiply(const Units& a, const Units& b, Units& errors) {
  count = errors.count = a.count;
  bits = a.bits == 0 || b.bits == 0 ? 0 : a.bits + b.bits;
  errors.bits = std::max(bits - kSignificandBits, 0);
  const auto with_error = [&](auto error_of) {
    vectorised([error_of, x = a.values.data(), y = b.values.data(), nearest = values.data(),
                rest = errors.values.data(), size = count] {
      for (size_t i = 0; i < size; ++i) {
        const std::pair product{x[i] * y[i], error_of(x[i], y[i])};
        std::tie(nearest[i], rest[i]) = product;
      }
    });
  };
  // Without wide vectors there may be no fused instruction, and the library's is far slower.
  if (vector_unit == VectorUnit::Baseline)
    return with_error([](double x, double y) { return error_by_halves(x, y); });
  with_error([](double x, double y) { return std::fma(x, y, -(x * y)); });
}

void cut_digits(const Units& units, std::span<const u64*> out, std::span<Buffer<u64>> store) {
  BatchArray<double> rests;
  const double* values = units.values.data();
  bool has_more = true;
  for (size_t end = std::min(ceil_div<size_t>(units.bits, 32), out.size()); end > 0 && has_more;
       --end) {
    Buffer<u64>& digits = store[end - 1];
    digits.resize(kBatchRows);
    const bool is_first = std::exchange(out[end - 1], digits.data()) == nullptr;
    has_more =
        (is_first ? take_digit<false> : take_digit<true>)(std::exchange(values, rests.data()),
                                                          units.count, static_cast<int>(end - 1),
                                                          rests.data(), digits.data());
  }
}

// Nothing is stored for each row, so a digit can be as wide as a batch's total of them allows.
void add_up_digits(const Units& units, std::span<u64> totals) {
  constexpr int kWideDigitBits = 51;
  BatchArray<double> rests;
  const double* values = units.values.data();
  for (int bits = units.bits; bits > 0;) {
    const int high = std::max(bits - kWideDigitBits, 0);
    const int low = std::max(high - kWideDigitBits, 0);
    const auto [highs, lows, left] =
        vectorised([from = std::exchange(values, rests.data()), to = rests.data(),
                    count = units.count, first = Rounder(high), second = Rounder(low)] {
          std::array<u64, 3> found{};
          for (size_t i = 0; i < count; ++i) {
            double value = from[i];
            found[0] += first.take(value);
            found[1] += second.take(value);
            found[2] |= std::bit_cast<u64>(to[i] = value);
          }
          return found;
        });
    add_at(highs, high, totals);
    add_at(lows, low, totals);
    bits = left << 1 == 0 ? 0 : low;
  }
}

}  // namespace sluice::cpu
