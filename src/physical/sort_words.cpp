#include "physical/sort_words.h"

#include <algorithm>

namespace sluice::physical {
namespace {

void add_field(SortField field, int bits, bool partitions, std::vector<SortWord>& words) {
  while (bits > 0) {
    if (words.back().free_bits == 0) words.emplace_back();
    SortWord& word = words.back();
    const int taken = std::min(bits, word.free_bits);
    field.from = bits -= taken;
    field.to = word.free_bits -= taken;
    field.mask = ~u64{0} >> (64 - taken);
    word.fields.push_back(field);
    if (partitions) word.partition_bits |= field.mask << field.to;
  }
}

}  // namespace

std::vector<SortWord> sort_words(std::span<const SortColumn> columns, size_t partitioning) {
  std::vector<SortWord> words(1);
  for (size_t index = 0; const auto& [column, descending, nulls_first, ties_zeros] : columns) {
    const bool partitions = index++ < partitioning;
    const Encoding& encoding = column->encoding();
    const u64 last = encoding.max_code;
    SortField field{.column = column.get(),
                    .null_code = encoding.null_code.value_or(0),
                    .has_nulls = column->nulls() != 0,
                    .negative_zero = static_cast<u64>(-1 - encoding.base)};
    // Where the values take all 64 bits, NULL needs a bit of its own.
    const bool has_flag = field.has_nulls && last == ~u64{0};
    if (has_flag) {
      SortField flag = field;
      flag.factor = 0;
      (nulls_first ? flag.offset : flag.of_null) = 1;
      add_field(flag, 1, partitions, words);
    }
    const u64 extra = field.has_nulls && !has_flag ? 1 : 0;
    field.has_both_zeros = ties_zeros && encoding.type.is_real() && encoding.stride == 1 &&
                           encoding.base < 0 && encoding.ordinal(last) >= 0;
    field.factor = descending ? ~u64{0} : 1;
    field.offset = (descending ? last : 0) + (nulls_first ? extra : 0);
    field.of_null = nulls_first || has_flag ? 0 : last + 1;
    add_field(field, bits_in(last + extra), partitions, words);
  }
  return words;
}

}  // namespace sluice::physical
