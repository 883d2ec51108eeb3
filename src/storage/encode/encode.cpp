#include "storage/encode/encode.h"

#include <algorithm>
#include <numeric>

#include "base/vectorised.h"
#include "storage/encode/affine_fit.h"
#include "storage/encode/exact_divisor.h"
#include "storage/encode/rank_texts.h"
#include "storage/encode/used_entries.h"
#include "types/hashing.h"
#include "types/ordinal.h"

namespace sluice {
namespace {

// Biased exponents: of the lowest bit that is set, plus 52, and of the least and greatest number.
struct NormalExponents {
  i32 low;
  i32 least;
  i32 high;
  bool has_others;  // A number that is neither normal nor 0.0.
};

template <typename IsValid>
NormalExponents measure_normals(std::span<const double> values, IsValid is_valid) {
  return vectorised([=] {
    constexpr i32 kNonFinite = 0x7ff;
    constexpr double kLeastWhole = 0x1p52;
    i32 low = INT32_MAX;
    i32 least = INT32_MAX;
    i32 high = 0;
    u32 others = 0;
    for (size_t row = 0; row < values.size(); ++row) {
      const u64 bits = std::bit_cast<u64>(values[row]) & (is_valid(row) ? ~u64{0} : 0);
      const auto biased = static_cast<i32>(bits >> 52) & kNonFinite;
      // Few vector units count trailing zeros, but the lowest bit as a double tells their number.
      const u64 fraction = bits & ((u64{1} << 52) - 1);
      const double lowest =
          std::bit_cast<double>((fraction & -fraction) | std::bit_cast<u64>(kLeastWhole)) -
          kLeastWhole;
      const i32 zeros =
          fraction == 0 ? 52 : static_cast<i32>(std::bit_cast<u64>(lowest) >> 52) - 1023;
      const i32 normal = -static_cast<i32>(static_cast<u32>(biased - 1) < kNonFinite - 1);
      const i32 unless_normal = ~normal & INT32_MAX;
      low = std::min(low, ((biased + zeros) & normal) | unless_normal);
      least = std::min(least, biased | unless_normal);
      high = std::max(high, biased & normal);
      others |= static_cast<u32>(bits | (bits >> 32)) & ~static_cast<u32>(normal);
    }
    return NormalExponents{low, least, high, others != 0};
  });
}

bool has_nulls(const Vector& values) {
  return std::ranges::any_of(values.states(), [](State state) { return state != State::Valid; });
}

// Among n codes, one of 0 to n is unused.
u64 unused_code(std::span<const u64> codes) {
  std::vector<bool> used(codes.size() + 1);
  for (const u64 code : codes) {
    if (code < used.size()) used[static_cast<size_t>(code)] = true;
  }
  return static_cast<u64>(std::find(used.begin(), used.end(), false) - used.begin());
}

// What a dictionary hashes and sorts by.
template <typename T>
auto dictionary_key(T value) {
  if constexpr (std::is_same_v<T, double>) {
    return ordinal_of(value);
  } else {
    return value;
  }
}

template <typename T>
Encoded encode_dictionary_of(const Vector& values) {
  using Key = decltype(dictionary_key(T{}));
  const auto all = values.values<T>();
  Encoded result{.encoding = {.type = values.type()}, .codes = Buffer<u64>(all.size())};

  HashMap<Key, u32> numbers;
  Buffer<std::pair<Key, u32>> entries;  // Each with its first row.
  const Cancellation cancellation;
  for (size_t row = 0; row < all.size(); ++row) {
    cancellation.check();
    if (!values.valid(row)) continue;
    const auto [entry, is_new] =
        numbers.try_emplace(dictionary_key(all[row]), static_cast<u32>(entries.size()));
    if (is_new) entries.emplace_back(entry->first, static_cast<u32>(row));
    result.codes[row] = entry->second;
  }
  Buffer<u32> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, cancellable(std::less()),
                    [&](u32 entry) { return entries[entry].first; });

  Vector dictionary(values.type(), std::max<size_t>(order.size(), 1));
  dictionary.values<T>()[0] = T{};
  Buffer<u32> code_of_entry(order.size());
  for (u32 code = 0; code < order.size(); ++code) {
    dictionary.values<T>()[code] = all[entries[order[code]].second];
    code_of_entry[order[code]] = code;
  }
  const u64 null_code = dictionary.size();
  for (size_t row = 0; row < all.size(); ++row) {
    u64& code = result.codes[row];
    code = values.valid(row) ? code_of_entry[static_cast<size_t>(code)] : null_code;
  }
  result.encoding.max_code = null_code - 1;
  if (has_nulls(values)) result.encoding.null_code = null_code;
  result.encoding.dictionary = std::make_shared<Vector>(std::move(dictionary));
  return result;
}

template <>
Encoded encode_dictionary_of<std::string_view>(const Vector& values) {
  const RankedTexts ranked = rank_texts(values.values<std::string_view>(), values.states());
  Vector dictionary(values.type(), std::max<size_t>(ranked.distinct.size(), 1));
  const auto entries = dictionary.values<std::string_view>();
  entries[0] = {};
  std::ranges::copy(ranked.distinct, entries.begin());
  dictionary.keep_alive(pack_texts(entries));

  Encoded result{.encoding = {.type = values.type(), .max_code = entries.size() - 1},
                 .codes = {ranked.ranks.begin(), ranked.ranks.end()}};
  if (has_nulls(values)) result.encoding.null_code = entries.size();
  // The dictionary of no values still has an entry, which NULL follows.
  if (ranked.distinct.empty()) std::ranges::fill(result.codes, entries.size());
  result.encoding.dictionary = std::make_shared<Vector>(std::move(dictionary));
  return result;
}

Encoded encode_narrowest(const Vector& values) {
  std::optional<Encoded> affine = encode_affine(values);
  return affine ? std::move(*affine) : encode_dictionary(values);
}

template <typename T, typename ToOrdinal>
Codes affine_codes_of(const Vector& values, const Encoding& encoding, ToOrdinal to_ordinal) {
  Codes codes(encoding.width(), static_cast<u32>(values.size()));
  const auto offset = [to_ordinal, base = static_cast<u64>(encoding.base)](T value) {
    return static_cast<u64>(to_ordinal(value)) - base;
  };
  with_code_type(codes.width(), [&]<typename Code>(Code) {
    Code* const out = codes.data<Code>();
    if (encoding.stride == 1) {
      transform_each(
          values.size(), out, [offset](T value) { return static_cast<Code>(offset(value)); },
          values.values<T>().data());
    } else {
      const ExactDivisor stride(encoding.stride);
      std::ranges::transform(values.values<T>(), out, [offset, stride](T value) {
        return static_cast<Code>(stride.quotient(offset(value)));
      });
    }
    const auto states = values.states();
    const auto null = static_cast<Code>(encoding.null_code.value_or(0));
    for (size_t row = 0; row < states.size(); ++row) {
      out[row] = states[row] == State::Valid ? out[row] : null;
    }
  });
  return codes;
}

// Writes codes at their own width at once. Null unless ordinals have 64 bits and leave a code over.
ColumnPtr encode_narrow_column(const Vector& values, Workers& workers) {
  const Type type = values.type();
  if (type.storage() != Storage::Narrow && !type.is_real()) return nullptr;
  AffineFit fit;
  fit.include(values);
  std::optional<Encoding> encoding = fit.encoding(type);
  if (!encoding || encoding->max_code == ~u64{0}) return nullptr;
  if (has_nulls(values)) encoding->null_code = encoding->max_code + 1;
  const auto of_double = [](double x) { return ordinal_of(x); };
  const auto of_float = [](double x) { return ordinal_of(static_cast<float>(x)); };
  Codes codes = !type.is_real() ? affine_codes_of<i64>(values, *encoding, std::identity())
                : type.id == TypeId::Double ? affine_codes_of<double>(values, *encoding, of_double)
                                            : affine_codes_of<double>(values, *encoding, of_float);
  return std::make_shared<Column>(std::move(*encoding), std::move(codes), exponents_of(values),
                                  workers);
}

}  // namespace

ExponentRange exponents_of(const Vector& values) {
  ExponentRange exponents;
  if (!values.type().is_real()) return exponents;
  const auto all = values.values<double>();
  const auto states = values.states();
  const NormalExponents normal =
      states.empty()
          ? measure_normals(all, [](size_t) { return true; })
          : measure_normals(all, [states](size_t row) { return states[row] == State::Valid; });
  for (size_t row = 0; normal.has_others && row < all.size(); ++row) {
    if (values.valid(row) && !std::isnormal(all[row])) exponents.include(all[row]);
  }
  const auto [low, least, high, has_others] = normal;
  if (high == 0) return exponents;
  exponents.include(ExponentRange{.low = kLeastExponent - 1 + low,
                                  .high = kLeastExponent - 1 + high + 53,
                                  .gap = least + 52 - low});
  return exponents;
}

std::optional<Encoded> encode_affine(const Vector& values) {
  if (values.type().is_bytes()) return std::nullopt;
  AffineFit fit;
  fit.include(values);
  std::optional<Encoding> encoding = fit.encoding(values.type());
  if (!encoding) return std::nullopt;
  Buffer<u64> codes(values.size());
  if (has_nulls(values)) {
    const bool full = encoding->max_code == ~u64{0};
    if (full) encoding->encode(values, codes);
    encoding->null_code = full ? unused_code(codes) : encoding->max_code + 1;
  }
  encoding->encode(values, codes);
  return Encoded{std::move(*encoding), std::move(codes)};
}

Encoded encode_dictionary(const Vector& values) {
  return with_storage(values.type().storage(),
                      [&]<typename T>(T) { return encode_dictionary_of<T>(values); });
}

ColumnPtr encode_column(const Vector& values, Workers& workers) {
  if (ColumnPtr narrow = encode_narrow_column(values, workers)) return narrow;
  Encoded encoded = encode_narrowest(values);
  Codes codes(encoded.encoding.width(), static_cast<u32>(values.size()));
  codes.write(0, encoded.codes);
  return std::make_shared<Column>(std::move(encoded.encoding), std::move(codes),
                                  exponents_of(values), workers);
}

ColumnPtr encode_column(const Vector& values, std::span<const i32> indices, Workers& workers) {
  // Statistics must see only the entries that rows use.
  const UsedEntries used = find_used_entries(indices, values.size());
  Vector entries = values.take(used.entries);
  if (used.has_null) entries.append(Vector::nulls(values.type(), 1));
  Encoded encoded = encode_narrowest(entries);

  Codes codes(encoded.encoding.width(), static_cast<u32>(indices.size()));
  with_code_type(codes.width(), [&]<typename Code>(Code) {
    // Place 0 is for the index -1.
    Buffer<Code> table(values.size() + 1,
                       static_cast<Code>(encoded.encoding.null_code.value_or(0)));
    for (size_t at = 0; at < used.entries.size(); ++at) {
      table[used.entries[at] + 1] = static_cast<Code>(encoded.codes[at]);
    }
    look_up(indices, table.data() + 1, codes.data<Code>());
  });
  return std::make_shared<Column>(std::move(encoded.encoding), std::move(codes),
                                  exponents_of(entries), workers);
}

}  // namespace sluice
