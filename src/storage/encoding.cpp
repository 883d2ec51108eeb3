#include "storage/encoding.h"

#include "base/vectorised.h"
#include "text/corpus.h"
#include "types/ordinal.h"

namespace sluice {
namespace {

// Wrapping 64-bit arithmetic is exact here, because the ordinals themselves fit 64 bits.
template <typename Code, typename T, typename FromOrdinal>
void decode_narrow(const Encoding& encoding, const Code* codes, std::span<T> out,
                   FromOrdinal from_ordinal) {
  const auto base = static_cast<u64>(encoding.base);
  const u64 stride = encoding.stride;
  const auto shifted = [=](u64 code) { return from_ordinal(static_cast<i64>(base + code)); };
  if (stride == 1) return transform_each(out.size(), out.data(), shifted, codes);
  transform_each(out.size(), out.data(), [=](u64 code) { return shifted(stride * code); }, codes);
}

template <typename Code, typename T>
void decode_entries(const Encoding& encoding, const Code* codes, std::span<T> out) {
  constexpr u64 kCachedEntries = u64{1} << 15;
  const auto entries = encoding.dictionary->values<T>();
  std::transform(codes, codes + out.size(), out.begin(),
                 [entries, last = encoding.max_code](u64 code) {
                   return entries[static_cast<size_t>(std::min(code, last))];
                 });
  if constexpr (std::is_same_v<T, std::string_view>) {
    // Whatever reads the texts will branch on them, and so would wait for each in turn.
    if (encoding.max_code < kCachedEntries || out.size() > kCachedEntries / 4) return;
    for (const std::string_view text : out) text::prefetch(text);
  }
}

template <typename T, typename ToOrdinal>
void encode_narrow(const Encoding& encoding, std::span<const T> values, std::span<u64> codes,
                   ToOrdinal to_ordinal) {
  const auto base = static_cast<u64>(encoding.base);
  transform_each(
      values.size(), codes.data(),
      [=](T value) { return static_cast<u64>(to_ordinal(value)) - base; }, values.data());
  if (encoding.stride == 1) return;
  for (u64& code : codes.first(values.size())) code /= encoding.stride;
}

}  // namespace

unsigned Encoding::width() const { return width_for(last_code()); }

Vector Encoding::decode(std::span<const u64> codes) const {
  Vector result(type, codes.size());
  decode(codes.data(), result);
  return result;
}

template <typename Code>
void Encoding::decode(const Code* codes, std::span<double> out) const {
  if (type.id == TypeId::Double)
    return decode_narrow(*this, codes, out, [](i64 at) { return double_at(at); });
  decode_narrow(*this, codes, out, [](i64 at) { return float_at(at); });
}

template <typename Code>
void Encoding::decode(const Code* codes, Vector& out) const {
  if (dictionary) {
    with_storage(type.storage(),
                 [&]<typename T>(T) { decode_entries(*this, codes, out.values<T>()); });
    if (type.is_bytes()) out.keep_alive(dictionary);
  } else if (type.is_real()) {
    decode(codes, out.values<double>());
  } else if (out.type().storage() == Storage::Wide) {
    std::transform(codes, codes + out.size(), out.values<i128>().begin(),
                   [this](u64 code) { return ordinal(code); });
  } else {
    decode_narrow(*this, codes, out.values<i64>(), [](i64 at) { return at; });
  }
  if (!null_code) return;
  const auto state_of = [null = static_cast<Code>(*null_code)](Code code) {
    return code == null ? State::Null : State::Valid;
  };
  transform_each(out.size(), out.writable_states().data(), state_of, codes);
}

template void Encoding::decode(const u32*, Vector&) const;
template void Encoding::decode(const u64*, Vector&) const;
template void Encoding::decode(const u32*, std::span<double>) const;
template void Encoding::decode(const u64*, std::span<double>) const;

void Encoding::encode(const Vector& values, std::span<u64> codes) const {
  if (type.id == TypeId::Double) {
    encode_narrow(*this, values.values<double>(), codes, [](double x) { return ordinal_of(x); });
  } else if (type.id == TypeId::Float) {
    encode_narrow(*this, values.values<double>(), codes,
                  [](double x) { return ordinal_of(static_cast<float>(x)); });
  } else if (values.type().storage() == Storage::Wide) {
    std::ranges::transform(values.values<i128>(), codes.begin(), [&](i128 value) {
      const u128 offset = static_cast<u128>(value) - static_cast<u128>(base);
      return static_cast<u64>(stride == 1 ? offset : offset / stride);
    });
  } else {
    encode_narrow(*this, values.values<i64>(), codes, [](i64 x) { return x; });
  }
  const auto or_null = [null = null_code.value_or(0)](u64 code, State state) {
    return state == State::Valid ? code : null;
  };
  transform_each(values.states().size(), codes.data(), or_null, codes.data(),
                 values.states().data());
}

void ExponentRange::include(double value) {
  if (!std::isfinite(value)) {
    non_finite = true;
  } else if (value == 0) {
    negative_zero |= std::signbit(value);
  } else {
    const auto [mantissa, exponent] = unpack(value);
    const int zeros = std::countr_zero(mantissa);
    const int bits = bits_in(mantissa);
    include({.low = exponent + zeros, .high = exponent + bits, .gap = bits - 1 - zeros});
  }
}

void ExponentRange::include(const ExponentRange& other) {
  const int smallest = std::min(least(), other.least());
  low = std::min(low, other.low);
  gap = smallest - low;
  high = std::max(high, other.high);
  non_finite |= other.non_finite;
  negative_zero |= other.negative_zero;
}

}  // namespace sluice
