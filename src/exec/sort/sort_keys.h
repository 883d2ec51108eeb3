// A row's sort keys as one string of bits that sorts upwards, cut into words. Each key takes only
// the bits of its codes, so most sorts have a single word.
#pragma once

#include "storage/column.h"

namespace sluice::exec {

struct SortColumn {
  ColumnPtr column;
  bool descending = false;
  bool nulls_first = false;
  bool ties_zeros = true;  // If not, -0.0 is less than 0.0.
};

class SortKeys {
 public:
  // The first `partitioning` of them say which partition a row is in.
  explicit SortKeys(std::vector<SortColumn> columns, size_t partitioning = 0);

  // At least one.
  [[nodiscard]] size_t words() const { return words_.size(); }
  [[nodiscard]] u64 partition_bits(size_t word) const { return words_[word].partition_bits; }

  void read(size_t word, u32 first_row, std::span<u64> out) const;
  void gather(size_t word, std::span<const u32> rows, std::span<u64> out) const;

 private:
  // A number for each code, some bits of which go to a word.
  struct Field {
    const Codes* codes;
    u64 null_code;
    bool has_nulls;
    u64 of_null = 0;
    u64 negative_zero;  // Its code, if the next is that of 0.0, with which it ties.
    bool has_both_zeros = false;
    u64 factor = 1;  // Any other code becomes `offset + factor * code`.
    u64 offset = 0;
    int from = 0;
    int to = 0;
    u64 mask = 0;

    void deposit(const u64* own, std::span<u64> out) const;
  };
  struct Word {
    std::vector<Field> fields;
    u64 partition_bits = 0;
    int free_bits = 64;
  };

  void add(Field field, int bits, bool partitions);
  template <typename Read>
  void assemble(size_t word, std::span<u64> out, Read read_codes) const;

  std::vector<SortColumn> columns_;
  std::vector<Word> words_{1};
};

}  // namespace sluice::exec
