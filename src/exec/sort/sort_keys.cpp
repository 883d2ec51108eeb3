#include "exec/sort/sort_keys.h"

#include "base/vectorised.h"

namespace sluice::exec {

SortKeys::SortKeys(std::vector<SortColumn> columns, size_t partitioning)
    : columns_(std::move(columns)) {
  for (size_t index = 0; const auto& [column, descending, nulls_first, ties_zeros] : columns_) {
    const bool partitions = index++ < partitioning;
    const Encoding& encoding = column->encoding();
    const u64 last = encoding.max_code;
    Field field{.codes = &column->codes(),
                .null_code = encoding.null_code.value_or(0),
                .has_nulls = column->nulls() != 0,
                .negative_zero = static_cast<u64>(-1 - encoding.base)};
    // Where the values take all 64 bits, NULL needs a bit of its own.
    const bool has_flag = field.has_nulls && last == ~u64{0};
    if (has_flag) {
      Field flag = field;
      flag.factor = 0;
      (nulls_first ? flag.offset : flag.of_null) = 1;
      add(flag, 1, partitions);
    }
    const u64 extra = field.has_nulls && !has_flag ? 1 : 0;
    field.has_both_zeros = ties_zeros && encoding.type.is_real() && encoding.stride == 1 &&
                           encoding.base < 0 && encoding.ordinal(last) >= 0;
    field.factor = descending ? ~u64{0} : 1;
    field.offset = (descending ? last : 0) + (nulls_first ? extra : 0);
    field.of_null = nulls_first || has_flag ? 0 : last + 1;
    add(field, bits_in(last + extra), partitions);
  }
}

void SortKeys::add(Field field, int bits, bool partitions) {
  while (bits > 0) {
    if (words_.back().free_bits == 0) words_.emplace_back();
    Word& word = words_.back();
    const int taken = std::min(bits, word.free_bits);
    field.from = bits -= taken;
    field.to = word.free_bits -= taken;
    field.mask = ~u64{0} >> (64 - taken);
    word.fields.push_back(field);
    if (partitions) word.partition_bits |= field.mask << field.to;
  }
}

void SortKeys::Field::deposit(const u64* own, std::span<u64> out) const {
  const auto with_bits = [field = *this](u64 word, u64 code) {
    const u64 tied = code + u64{field.has_both_zeros && code == field.negative_zero};
    const u64 number = field.has_nulls && code == field.null_code
                           ? field.of_null
                           : field.offset + (field.factor * tied);
    return word | (((number >> field.from) & field.mask) << field.to);
  };
  transform_each(out.size(), out.data(), with_bits, out.data(), own);
}

template <typename Read>
void SortKeys::assemble(size_t word, std::span<u64> out, Read read_codes) const {
  std::array<u64, 1024> codes;
  for (size_t first = 0; first < out.size(); first += codes.size()) {
    const std::span<u64> own = out.subspan(first, std::min(codes.size(), out.size() - first));
    std::ranges::fill(own, 0);
    for (const Field& field : words_[word].fields) {
      read_codes(*field.codes, first, std::span(codes).first(own.size()));
      field.deposit(codes.data(), own);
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
