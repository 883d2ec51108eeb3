#include "storage/code_map.h"

#include <ranges>

#include "base/stretches.h"
#include "storage/encode/exact_divisor.h"

namespace sluice {
namespace {

struct Mapped {
  u64 code;
  bool found;
};

// Whether sums and differences of its ordinals fit 128 bits with ease.
bool is_moderate(const Encoding& encoding) {
  constexpr int kMostBits = 100;
  return !encoding.dictionary &&
         bits_in(magnitude(encoding.base) | magnitude(encoding.ordinal(encoding.max_code))) <
             kMostBits;
}

// The first entry from `start` that is not before the text. The next one is usually near.
size_t gallop(std::span<const std::string_view> entries, size_t start, std::string_view text) {
  size_t step = 1;
  for (; start + step <= entries.size() && entries[start + step - 1] < text; step *= 2)
    start += step;
  const auto near = entries.subspan(start, std::min(step - 1, entries.size() - start));
  return start + static_cast<size_t>(std::ranges::lower_bound(near, text) - near.begin());
}

}  // namespace

std::optional<CodeMap::Shift> CodeMap::shift_between(const Encoding& from, const Encoding& to) {
  if (&from == &to || (from.dictionary && from.dictionary == to.dictionary))
    return Shift{0, std::min(from.max_code, to.max_code), 0};
  if (!is_moderate(from) || !is_moderate(to) || from.stride != to.stride ||
      (from.base - to.base) % to.stride != 0)
    return std::nullopt;
  const i128 offset = (from.base - to.base) / to.stride;
  const i128 low = std::max<i128>(0, -offset);
  const i128 high = std::min<i128>(from.max_code, to.max_code - offset);
  if (low > high) return std::nullopt;
  return Shift{static_cast<u64>(low), static_cast<u64>(high - low), static_cast<u64>(offset)};
}

CodeMap::CodeMap(const Encoding& from, const Encoding& to, bool nulls_are_equal)
    : from_(&from),
      to_(&to),
      null_(nulls_are_equal ? to.null_code : std::nullopt),
      shift_(shift_between(from, to)) {}

Task<CodeMap> CodeMap::between(const Encoding& from, const Encoding& to, bool nulls_are_equal,
                               Workers& workers) {
  CodeMap map(from, to, nulls_are_equal);
  if (map.shift_ || !from.dictionary) co_return map;
  map.table_.resize(from.dictionary->size());
  map.in_table_.resize(map.table_.size());
  const Stretches::Body fill = [&](size_t first, size_t count) { map.fill_table(first, count); };
  co_await Stretches(map.table_.size(), Stretches::kUsual / 4).run(fill, workers);
  co_return map;
}

std::optional<u64> CodeMap::code_of(i128 ordinal) const {
  if (const Vector* const entries = to_->dictionary.get()) {
    const auto codes = std::views::iota(size_t{0}, entries->size());
    const auto found = std::ranges::partition_point(
        codes, [&](size_t code) { return entries->integer(code) < ordinal; });
    if (found == codes.end() || entries->integer(*found) != ordinal) return std::nullopt;
    return *found;
  }
  const u128 offset = static_cast<u128>(ordinal) - static_cast<u128>(to_->base);
  const u128 code = offset / to_->stride;
  if (ordinal < to_->base || code * to_->stride != offset || code > to_->max_code)
    return std::nullopt;
  return static_cast<u64>(code);
}

void CodeMap::fill_table(size_t first, size_t count) {
  const Vector& own = *from_->dictionary;
  size_t place = 0;
  for (size_t entry = first; entry < first + count; ++entry) {
    std::optional<u64> code;
    if (own.type().is_bytes()) {
      const auto entries = to_->dictionary->values<std::string_view>();
      const std::string_view text = own.values<std::string_view>()[entry];
      place = gallop(entries, place, text);
      if (place < entries.size() && entries[place] == text) code = place;
    } else {
      code = code_of(own.integer(entry));
    }
    table_[entry] = code.value_or(0);
    in_table_[entry] = code ? 1 : 0;
  }
}

template <typename Map>
void CodeMap::apply(std::span<u64> codes, u8* found, Map map) const {
  const auto store = [&](size_t at, Mapped mapped) {
    codes[at] = mapped.found ? mapped.code : 0;
    found[at] &= static_cast<u8>(mapped.found);
  };
  if (!from_->null_code && !to_->null_code) {
    for (size_t at = 0; at < codes.size(); ++at) store(at, map(codes[at]));
    return;
  }
  // Where values span all 64 bits, NULL has a code among theirs.
  const std::optional<u64> from_null = from_->null_code;
  const std::optional<u64> to_null = to_->null_code;
  const Mapped null{null_.value_or(0), null_.has_value()};
  for (size_t at = 0; at < codes.size(); ++at) {
    const bool is_null = codes[at] == from_null;
    Mapped mapped = map(is_null ? 0 : codes[at]);
    mapped.found &= mapped.code != to_null;
    store(at, is_null ? null : mapped);
  }
}

void CodeMap::apply(std::span<u64> codes, u8* found) const {
  constexpr int kWordBits = 63;
  if (shift_) {
    return apply(codes, found, [shift = *shift_](u64 code) {
      return Mapped{code + shift.offset, code - shift.low <= shift.span};
    });
  }
  if (from_->dictionary) {
    return apply(codes, found, [this](u64 code) {
      return Mapped{table_[static_cast<size_t>(code)], in_table_[static_cast<size_t>(code)] != 0};
    });
  }
  if (is_moderate(*from_) && is_moderate(*to_) &&
      bits_in(u128{to_->max_code} * to_->stride) <= kWordBits) {
    const i128 gap = from_->base - to_->base;
    return apply(codes, found,
                 [gap, stride = from_->stride, divisor = ExactDivisor(to_->stride),
                  most = to_->max_code](u64 code) {
                   const u128 offset = static_cast<u128>(gap) + (u128{stride} * code);
                   const u64 quotient = divisor.quotient(static_cast<u64>(offset));
                   return Mapped{quotient, (offset >> 64) == 0 && quotient <= most};
                 });
  }
  apply(codes, found, [this](u64 code) {
    const std::optional<u64> own = code_of(from_->ordinal(code));
    return Mapped{own.value_or(0), own.has_value()};
  });
}

}  // namespace sluice
