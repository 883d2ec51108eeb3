// A group's state is a row of 64-bit words. Each word takes one addend from every live row, and a
// row that does not count gives 0, which changes no word. Sums are held as separate 32-bit digits,
// so no word can overflow within a segment and nothing carries until the merge.
#pragma once

#include <vector>

#include "cpu/cursor.h"

namespace sluice::cpu {

enum class Combine : u8 { Add, Max, Or };

struct StateLayout {
  explicit StateLayout(const plan::GroupProgram& program);

  [[nodiscard]] size_t size() const { return words.size(); }
  void merge(u64* into, const u64* from) const;
  // Each record holds its state after `key_words` others.
  [[nodiscard]] std::vector<plan::Digits> measures_of(std::span<const u64* const> records,
                                                      size_t key_words) const;

  const plan::GroupProgram& program;
  std::vector<Combine> words;      // The first counts the live rows.
  std::vector<size_t> first_word;  // Of each measure, and then the end.
};

// One thread's addends for the batch under its cursor.
class Addends {
 public:
  explicit Addends(const StateLayout& layout);

  void compute(Cursor& cursor);
  // Adds live row i to the state at `table + offsets[i]`.
  void scatter(u64* table, const u32* offsets, u32 count) const;
  // Adds every live row to one state.
  void reduce(u64* state, u32 count) const;

 private:
  struct Word {
    const u32* narrow = nullptr;  // One of these two is set, except for the first word.
    const u64* wide = nullptr;
    std::vector<u32> narrow_store;
    std::vector<u64> wide_store;

    u32* own_narrow();
  };

  const u32* rows_that_count(const plan::Measure& measure, Cursor& cursor);
  void compute_sum(const plan::Measure& measure, std::span<Word> words, u32 count);
  void compute_float(const plan::Measure& measure, std::span<Word> words, u32 count);
  void compute_extreme(const plan::Measure& measure, Word& word, u32 count);

  const StateLayout& layout_;
  std::vector<BatchArray<u32>> conditions_;
  std::vector<OperandCodes> operands_;
  std::vector<Word> words_;
  BatchArray<u32> counting_{};
  BatchArray<double> reals_{};
};

}  // namespace sluice::cpu
