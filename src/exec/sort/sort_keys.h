// Reads the words that `physical::sort_words` lays out.
#pragma once

#include "physical/sort_words.h"

namespace sluice::exec {

using physical::SortColumn;

class SortKeys {
 public:
  // The first `partitioning` of them say which partition a row is in.
  explicit SortKeys(std::vector<SortColumn> columns, size_t partitioning = 0)
      : columns_(std::move(columns)), words_(physical::sort_words(columns_, partitioning)) {}

  // At least one.
  [[nodiscard]] size_t words() const { return words_.size(); }
  [[nodiscard]] u64 partition_bits(size_t word) const { return words_[word].partition_bits; }

  void read(size_t word, u32 first_row, std::span<u64> out) const;
  void gather(size_t word, std::span<const u32> rows, std::span<u64> out) const;

 private:
  template <typename Read>
  void assemble(size_t word, std::span<u64> out, Read read_codes) const;

  std::vector<SortColumn> columns_;
  std::vector<physical::SortWord> words_;
};

}  // namespace sluice::exec
