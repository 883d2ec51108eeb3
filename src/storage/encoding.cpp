#include "storage/encoding.h"

#include "types/ordinal.h"

namespace sluice {
namespace {

// Wrapping 64-bit arithmetic is exact here, because the ordinals themselves fit 64 bits.
template <typename T, typename FromOrdinal>
void decode_narrow(const Encoding& encoding, std::span<const u64> codes, std::span<T> out,
                   FromOrdinal from_ordinal) {
  const auto base = static_cast<u64>(encoding.base);
  const u64 stride = encoding.stride;
  if (stride == 1) {
    std::ranges::transform(codes, out.begin(),
                           [=](u64 code) { return from_ordinal(static_cast<i64>(base + code)); });
  } else {
    std::ranges::transform(codes, out.begin(), [=](u64 code) {
      return from_ordinal(static_cast<i64>(base + (stride * code)));
    });
  }
}

Vector decode_values(const Encoding& encoding, std::span<const u64> codes) {
  Vector result(encoding.type, codes.size());
  if (encoding.dictionary) {
    with_storage(encoding.type.storage(), [&]<typename T>(T) {
      const auto entries = encoding.dictionary->values<T>();
      std::ranges::transform(codes, result.values<T>().begin(), [&](u64 code) {
        return entries[static_cast<size_t>(std::min(code, encoding.max_code))];
      });
    });
    if (encoding.type.id == TypeId::Text) result.keep_alive(encoding.dictionary);
  } else if (encoding.type.id == TypeId::Double) {
    decode_narrow(encoding, codes, result.values<double>(), [](i64 at) { return double_at(at); });
  } else if (encoding.type.id == TypeId::Float) {
    decode_narrow(encoding, codes, result.values<double>(), [](i64 at) { return float_at(at); });
  } else if (encoding.type.storage() == Storage::Wide) {
    std::ranges::transform(codes, result.values<i128>().begin(),
                           [&](u64 code) { return encoding.ordinal(code); });
  } else {
    decode_narrow(encoding, codes, result.values<i64>(), [](i64 at) { return at; });
  }
  return result;
}

template <typename T, typename ToOrdinal>
void encode_narrow(const Encoding& encoding, std::span<const T> values, std::span<u64> codes,
                   ToOrdinal to_ordinal) {
  const auto base = static_cast<u64>(encoding.base);
  std::ranges::transform(values, codes.begin(),
                         [=](T value) { return static_cast<u64>(to_ordinal(value)) - base; });
  if (encoding.stride == 1) return;
  for (u64& code : codes.first(values.size())) code /= encoding.stride;
}

}  // namespace

unsigned Encoding::width() const { return width_for(last_code()); }

Vector Encoding::decode(std::span<const u64> codes) const {
  Vector result = decode_values(*this, codes);
  if (null_code) {
    std::ranges::transform(codes, result.writable_states().begin(), [null = *null_code](u64 code) {
      return code == null ? State::Null : State::Valid;
    });
  }
  return result;
}

void Encoding::encode(const Vector& values, std::span<u64> codes) const {
  if (type.id == TypeId::Double) {
    encode_narrow(*this, values.values<double>(), codes, [](double x) { return ordinal_of(x); });
  } else if (type.id == TypeId::Float) {
    encode_narrow(*this, values.values<double>(), codes,
                  [](double x) { return ordinal_of(static_cast<float>(x)); });
  } else if (type.storage() == Storage::Wide) {
    std::ranges::transform(values.values<i128>(), codes.begin(), [&](i128 value) {
      const u128 offset = static_cast<u128>(value) - static_cast<u128>(base);
      return static_cast<u64>(stride == 1 ? offset : offset / stride);
    });
  } else {
    encode_narrow(*this, values.values<i64>(), codes, [](i64 x) { return x; });
  }
  const auto states = values.states();
  const u64 null = null_code.value_or(0);
  for (size_t row = 0; row < states.size(); ++row) {
    codes[row] = states[row] == State::Valid ? codes[row] : null;
  }
}

void ExponentRange::include(double value) {
  if (!std::isfinite(value)) {
    non_finite = true;
  } else if (value == 0) {
    negative_zero |= std::signbit(value);
  } else {
    const auto [mantissa, exponent] = unpack(value);
    low = std::min(low, exponent + std::countr_zero(mantissa));
    high = std::max(high, exponent + bits_in(mantissa));
  }
}

void ExponentRange::include(const ExponentRange& other) {
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  non_finite |= other.non_finite;
  negative_zero |= other.negative_zero;
}

}  // namespace sluice
