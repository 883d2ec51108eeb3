#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "base/piece_finder.h"
#include "cpu/range_cache.h"
#include "cpu/read_ahead.h"
#include "cpu/simd.h"
#include "function/evaluator.h"
#include "physical/program.h"

namespace sluice::cpu {

// An operand's codes for a batch's live rows, in 32 bits where they fit.
struct OperandCodes {
  bool wide = false;
  // Floats that were computed, as they are. The codes are then left out if `skips_codes`.
  const double* reals = nullptr;
  bool skips_codes = false;
  BatchArray<u32> narrow_codes{};
  BatchArray<u64> wide_codes{};
  // Filled only for an operand that can be NULL or fail. An Error's code is 0.
  BatchArray<State> states{};

  // Calls `body` with a pointer to the first code.
  template <typename Body>
  void visit(Body body) const {
    wide ? body(wide_codes.data()) : body(narrow_codes.data());
  }
};

// One thread's view of the live rows of one batch. What it returns is packed: item i belongs to
// the i-th live row.
class Cursor {
 public:
  // All that will be read or tested, in that order.
  struct Wanted {
    std::span<const physical::Operand> keys;
    std::span<const ExprPtr> predicates;
    std::span<const physical::Operand> operands;
  };

  Cursor(const physical::Scan& scan, const Wanted& wanted);

  // Filters these rows, and returns how many are live. `first` is a multiple of `kBatchRows`.
  u32 seek(u32 first, u32 count, RangeCache* shared = nullptr);
  [[nodiscard]] u32 live() const { return live_; }
  [[nodiscard]] std::span<const u32> rows();
  // For the wide columns that have been read of this batch.
  [[nodiscard]] ReadAhead& read_ahead() { return ahead_; }

  // Drops the live rows that have no bit in `words` at their place.
  void keep_members(const u32* places, const u32* words);

  void read(const physical::Operand& operand, OperandCodes& out);
  // All ones where the predicate is TRUE, else 0. An Error fails its row.
  void test(const Expr& predicate, BatchArray<u32>& out);

  // Fails the first row whose operand is an Error, among those that `applies` marks if given.
  void check(const physical::Operand& operand, const OperandCodes& codes, const u32* applies);
  // The first row that has failed so far.
  [[nodiscard]] std::optional<u32> failed_row() const { return failed_row_; }

 private:
  [[nodiscard]] bool is_maskable(const Expr& predicate) const;
  void mark(const Expr& predicate, Mask& out) const;
  void mark_range(const RangeCache::Range& range, Mask& out) const;
  // For when few rows are still live.
  void keep_members_of(const physical::Leaf& leaf, Mask& mask) const;
  void filter_by_evaluating(Evaluator& filter, Mask& errors);
  void keep_where(const BatchArray<u8>& stays);
  void set_mask(const Mask& mask);
  void fail_at(size_t live_index);

  [[nodiscard]] CodeRun run_of(const Column& column) const;
  void expect_next_batch(const Column& column);
  void read_column(const Column& column, u32* out);
  void read_column(const Column& column, std::span<u64> out);
  void read_pieces(size_t index, u32* out);
  void read_wide(size_t index, std::span<u64> out);
  void read_leaf(size_t index, OperandCodes& out);

  void spread(const Mask& marked, u32* out);
  [[nodiscard]] Evaluator compile(std::span<const ExprPtr> exprs);
  void decode_test(size_t index, Vector& out);
  [[nodiscard]] const Vector& values_of(size_t index);
  [[nodiscard]] const Vector& evaluate(Evaluator& evaluator, size_t expr);

  // What is kept for a leaf that is evaluated, or has many edges.
  struct LeafState {
    Vector values;
    u64 batch = 0;  // That the values are of.
    std::unique_ptr<PieceFinder> finder;
  };

  const physical::Scan& scan_;
  std::vector<const Expr*> masked_;  // The filters that SIMD tests, and the others.
  std::vector<ExprPtr> compiled_;
  std::vector<Evaluator> evaluated_;
  std::optional<Evaluator> computed_;
  std::unordered_map<const Expr*, size_t> places_;  // In that.
  RangeCache* shared_ = nullptr;
  u32 first_ = 0;
  u32 count_ = 0;
  u32 live_ = 0;
  Mask mask_{};
  bool rows_listed_ = false;
  BatchArray<u32> rows_{};
  BatchArray<u32> pieces_{};
  BatchArray<u32> narrow_scratch_{};
  BatchArray<u64> wide_scratch_{};
  std::vector<LeafState> leaves_;
  u64 batch_ = 0;  // It counts each change of the live rows.
  Vector repeated_;
  ReadAhead ahead_;
  std::optional<u32> failed_row_;
};

}  // namespace sluice::cpu
