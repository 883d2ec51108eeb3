// A group's state is a row of 64-bit words. Each word takes one addend from every live row, and a
// row that does not count gives 0, which changes no word. Sums are held as separate 32-bit digits,
// so no word can overflow within a segment and nothing carries until the merge.
#pragma once

#include <vector>

#include "cpu/cursor.h"
#include "cpu/float_digits.h"
#include "physical/groups.h"

namespace sluice::cpu {

enum class Combine : u8 {
  Add,
  Max,
  Or,
  RunnerUp,  // The next greatest after the word before, whose addends it shares.
  Tiebreak,  // The greatest among the rows that have the greatest of the word before.
};

// What a grouping reads of a batch's live rows.
struct RowCodes {
  explicit RowCodes(const physical::GroupProgram& program);

  u32 count = 0;
  ReadAhead* ahead = nullptr;
  std::vector<OperandCodes> keys;
  std::vector<OperandCodes> operands;
  // All ones or 0. After the program's conditions, each Distinct measure has one for new pairs.
  std::vector<BatchArray<u32>> conditions;
};

// The slot that these keys' codes make. It is in `scratch`, unless there is one key.
[[nodiscard]] const u32* slots_of(std::span<const physical::Operand> keys,
                                  std::span<const OperandCodes* const> codes, u32 count,
                                  BatchArray<u32>& scratch);
[[nodiscard]] std::vector<const OperandCodes*> pointers_to(std::span<const OperandCodes> codes);

struct StateLayout {
  explicit StateLayout(const physical::GroupProgram& program);

  [[nodiscard]] size_t size() const { return words.size(); }
  void merge(u64* into, const u64* from) const;
  // Offers a value to the places that start at this word.
  void offer(u64* state, size_t word, u64 value) const;
  // Each record holds its state after `key_words` others.
  [[nodiscard]] std::vector<physical::Digits> measures_of(std::span<const u64* const> records,
                                                          size_t key_words) const;

  const physical::GroupProgram& program;
  std::vector<Combine> words;      // The first counts the live rows.
  std::vector<size_t> first_word;  // Of each measure, and then the end.
};

// One thread's addends for a batch.
class Addends {
 public:
  explicit Addends(const StateLayout& layout);

  // The rows must stay as they are while their addends are in use.
  void compute(const RowCodes& rows) { compute(rows, nullptr); }
  // In place of the other three, where all the rows go to one state.
  void total(const RowCodes& rows, u64* state);
  // Adds live row i to the state at `table + offsets[i]`.
  void scatter(u64* table, const u32* offsets, u32 count) const;
  // Adds these live rows to one state.
  void reduce(u64* state, u32 first, u32 count) const;

 private:
  struct Word {
    const u32* narrow = nullptr;  // Neither is set where every addend is 0, or for the first word.
    const u64* wide = nullptr;
    Buffer<u32> narrow_store;
    Buffer<u64> wide_store;

    u32* own_narrow();
    u64* own_wide();
    [[nodiscard]] bool is_zero() const { return narrow == nullptr && wide == nullptr; }
    [[nodiscard]] u64 at(u32 row) const { return wide != nullptr ? wide[row] : narrow[row]; }
  };

  // Sums of floats go straight to any `state`.
  void compute(const RowCodes& rows, u64* state);
  const u32* rows_that_count(const physical::Measure& measure, const RowCodes& rows);
  static void compute_sum(const OperandCodes& codes, std::span<Word> words, u32 count);
  [[nodiscard]] std::span<const double> reals_of(size_t operand, const RowCodes& rows,
                                                 double* scratch) const;
  void compute_flags(const physical::Measure& measure, Word& word, const RowCodes& rows);
  [[nodiscard]] const Units& units_of(const physical::Measure& measure, size_t operand,
                                      const RowCodes& rows);
  void compute_float(size_t index, const RowCodes& rows, u64* state);
  void compute_extreme(size_t operand, bool is_min, Word& word, const RowCodes& rows) const;
  [[nodiscard]] Combine after(size_t word) const;
  // For a word that no plain sum or maximum of narrow addends gives. Returns how many it took.
  // It may also count the rows, and then clears `counts`.
  size_t scatter_other(size_t index, u64* table, const u32* offsets, u32 count, bool& counts) const;

  const StateLayout& layout_;
  std::vector<Word> words_;
  ReadAhead* ahead_ = nullptr;
  BatchArray<u32> counting_{};
  // The two operands that were last read, since a statistic has several sums of each.
  std::array<Units, 2> units_{};
  std::array<std::optional<std::array<size_t, 3>>, 2> read_{};
  size_t newest_ = 0;
  Units products_{};
  Units errors_{};
  std::vector<const u64*> digits_;  // These two are by word.
  std::vector<Buffer<u64>> digit_store_;
};

}  // namespace sluice::cpu
