#include "exec/sort/sort_keys.h"

#include "base/vectorised.h"

namespace sluice::exec {
namespace {

void deposit_field(const physical::SortField& field, const u64* own, std::span<u64> out) {
  const auto with_bits = [field](u64 word, u64 code) {
    const u64 tied = code + u64{field.has_both_zeros && code == field.negative_zero};
    const u64 number = field.has_nulls && code == field.null_code
                           ? field.of_null
                           : field.offset + (field.factor * tied);
    return word | (((number >> field.from) & field.mask) << field.to);
  };
  transform_each(out.size(), out.data(), with_bits, out.data(), own);
}

}  // namespace

template <typename Read>
void SortKeys::assemble(size_t word, std::span<u64> out, Read read_codes) const {
  std::array<u64, 1024> codes;
  for (size_t first = 0; first < out.size(); first += codes.size()) {
    const std::span<u64> own = out.subspan(first, std::min(codes.size(), out.size() - first));
    std::ranges::fill(own, 0);
    for (const physical::SortField& field : words_[word].fields) {
      read_codes(field.column->codes(), first, std::span(codes).first(own.size()));
      deposit_field(field, codes.data(), own);
    }
  }
}

void SortKeys::read(size_t word, u32 first_row, std::span<u64> out) const {
  assemble(word, out, [&](const Codes& codes, size_t first, std::span<u64> to) {
    codes.read(first_row + static_cast<u32>(first), to);
  });
}

void SortKeys::gather(size_t word, std::span<const u32> rows, std::span<u64> out) const {
  assemble(word, out, [&](const Codes& codes, size_t first, std::span<u64> to) {
    codes.gather(rows.subspan(first, to.size()), to);
  });
}

}  // namespace sluice::exec
