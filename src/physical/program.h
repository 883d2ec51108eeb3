// The planner turns a query into programs over one segment's codes, once for every back end:
//
//   WHERE delay > -2          a leaf that tests a range of `delay`'s codes
//   GROUP BY distance // 125  a leaf that looks `distance`'s code up in a table of bin numbers
//   avg(delay)                a count, and a sum of codes that the merge turns back into values
//
// A back end runs a `GroupProgram` or a `SelectProgram`. It sees no text or rounding.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "function/bounds.h"
#include "function/expr.h"
#include "storage/column.h"
#include "text/corpus.h"

namespace sluice::physical {

// A predicate on one column: `(code - low <= span) != outside`, in unsigned arithmetic.
struct CodeRange {
  u64 low = 0;
  u64 span = 0;
  bool outside = false;
  std::optional<bool> on_null;  // The answer for a NULL, if that is not NULL.

  [[nodiscard]] bool holds(u64 code) const { return (code - low <= span) != outside; }
};

// A predicate on one column, which a search has answered. It is NULL for NULL.
struct CodeSet {
  text::DocumentSetPtr codes;
  bool outside = false;

  [[nodiscard]] bool holds(u64 code) const { return codes->has(static_cast<u32>(code)) != outside; }
};

// An expression of one column, evaluated ahead for each piece of the column's codes.
struct Lookup {
  std::vector<u64> edges;  // Each piece's first code. Empty when every code is its own piece.
  Codes codes;             // Each piece's result, in the leaf's encoding.
  std::optional<u64> error_code;

  [[nodiscard]] size_t piece_of(u64 code) const;
  [[nodiscard]] u64 at(size_t piece) const {
    return codes.visit([piece](const auto* all) -> u64 { return all[piece]; });
  }
};

// What a lowered expression's Input reads: a column's codes as they are, tested, or looked up.
struct Leaf {
  ColumnPtr column;
  std::optional<CodeRange> range;
  std::optional<CodeSet> set;
  std::shared_ptr<const Lookup> lookup;
  Encoding encoding;  // Of the result. A test has none.
  ValueBounds bounds;
  ExprPtr source;  // What it stands for, over the segment's columns.

  [[nodiscard]] bool is_test() const { return range || set; }
  // The largest code of the result, that of an error included.
  [[nodiscard]] u64 last_code() const;
};

// An expression delivered as codes. Where `leaf` is set they are that leaf's; elsewhere a back
// end computes `expr` and encodes it, always with stride 1 and without a dictionary.
struct Operand {
  ExprPtr expr;
  std::optional<size_t> leaf;
  Encoding encoding;
  ValueBounds bounds;
};

// An expression of one column, at each of its codes.
struct EvaluatedAhead {
  ExprPtr expr;
  ColumnPtr column;
  std::vector<Vector> parts;
};

// What a segment is planned with, besides its columns.
struct PlanningContext {
  std::vector<Leaf> found;     // Inputs after the columns stand for these. See search.h.
  Workers* workers = nullptr;  // For the lookup tables of large dictionaries, and for statistics.
  // Whether its groups are final. If so, a DISTINCT count need not hand over its values.
  bool is_only_segment = false;
  // The plan must suit a GPU, or had better.
  bool must_use_gpu = false;
  bool may_use_gpu = true;
  // These two narrow the plan to what a forced device can run.
  bool has_wide_atomics = true;
  u64 buffer_words = ~u64{0};
  // If it is there, planning throws `NeedsEvaluation` for a long one that it does not hold yet.
  std::optional<std::vector<EvaluatedAhead>> evaluated;
};

struct Scan {
  u32 rows = 0;
  std::vector<Leaf> leaves;
  // A row is live unless one of these is FALSE or NULL. A live row with an Error fails the query.
  std::vector<ExprPtr> filters;
  // The row groups that may hold live rows, ascending. Absent when all may.
  std::optional<std::vector<u32>> row_groups;
  // Each comparison of ranks, and the comparison of text that it stands for.
  std::vector<std::pair<ExprPtr, ExprPtr>> text_tests;
  size_t terms = 0;  // Of the expressions that are evaluated for each row.

  [[nodiscard]] u32 group_count() const {
    return row_groups ? static_cast<u32>(row_groups->size()) : ceil_div(rows, kRowGroupRows);
  }
  [[nodiscard]] u32 group_at(size_t index) const {
    return row_groups ? (*row_groups)[index] : static_cast<u32>(index);
  }
  [[nodiscard]] u32 rows_read() const { return std::min(rows, group_count() * kRowGroupRows); }
  [[nodiscard]] ValueBounds bounds_of(const Expr& expr) const;
  [[nodiscard]] std::vector<ColumnPtr> columns_of(std::span<const Operand> operands) const;
  // A lowered expression over the segment's columns again, for a message.
  [[nodiscard]] ExprPtr source_of(const Expr& expr) const;
};

enum class MeasureKind : u8 {
  Count,
  Distinct,      // Counts the operand's different codes.
  Sum,           // Of the operand's codes.
  FloatSum,      // Of value / 2^low + 2^(bits - 1), with NaN and infinities as zero.
  FloatProduct,  // The same, of the exact product of two operands.
  NonFinite,     // The union of `kSaw...` flags.
  Min,
  Max,
};

inline constexpr u32 kSawNaN = 1;
inline constexpr u32 kSawInfinity = 2;
inline constexpr u32 kSawMinusInfinity = 4;

inline u32 non_finite_flags(double value) {
  if (std::isfinite(value)) return 0;
  if (std::isnan(value)) return kSawNaN;
  return value > 0 ? kSawInfinity : kSawMinusInfinity;
}

// One unsigned total for each group, over the live rows whose condition is TRUE and whose operand
// is not NULL. The operand's errors count only where the condition is TRUE.
struct Measure {
  MeasureKind kind = MeasureKind::Count;
  std::optional<size_t> condition;
  std::optional<size_t> operand;
  int bits = 1;  // Of what one row contributes.
  int low = 0;
  // Another operand, whose NULLs the condition leaves out: a product's, or one whose least code a
  // Min or Max keeps as well, among the rows that have the extreme. Only the CPU can do the latter.
  std::optional<size_t> second;
  u32 places = 1;  // How many of its most extreme codes a Min or Max keeps.
  u32 pairs = 0;   // Of a group and a code, about as many as a Distinct would find with no filter.

  bool operator==(const Measure&) const = default;
  [[nodiscard]] bool is_extreme() const { return kind >= MeasureKind::Min; }
  [[nodiscard]] bool is_float_sum() const {
    return kind == MeasureKind::FloatSum || kind == MeasureKind::FloatProduct;
  }
  [[nodiscard]] int digits() const { return std::max(1, ceil_div(bits, 32)); }
};

// A last filter, on the slot that the first `keys` keys make.
struct BitmapFilter {
  size_t keys;
  text::DocumentSetPtr slots;
  u32 rows;  // That pass.
};

// Says that only the `groups` with the greatest count are wanted. A back end may return more.
struct TopNPruning {
  size_t measure;
  u32 groups;
  bool by_keys;  // Whether lesser codes win a tie.
};

struct GroupProgram {
  Scan scan;
  // A NULL key takes its encoding's null code, or 0 if there is none.
  std::vector<Operand> keys;
  std::vector<ExprPtr> conditions;
  std::vector<Operand> operands;
  std::vector<Measure> measures;  // The first counts every live row.
  std::optional<BitmapFilter> bitmap_filter;
  std::optional<TopNPruning> top_n;

  // How many combinations of key codes there are, unless that is over `limit`.
  [[nodiscard]] std::optional<u64> slots(u64 limit) const;
  // The codes of each key for these slots. A slot is its keys' codes in mixed radix.
  [[nodiscard]] std::vector<Buffer<u64>> keys_of(Buffer<u32> slots) const;
};

[[nodiscard]] std::optional<u64> slots_of(std::span<const Operand> keys, u64 limit);

// A sort key's share of a rank: its code, in sort order and cut to fit, with a place for NULL.
struct RankPart {
  Operand operand;
  bool descending = false;
  int shift = 0;
  u32 first = 0;  // The part of the first value: 1 when NULL comes before it.
  u32 null = 0;
  u32 radix = 1;
  u32 mask = ~u32{0};  // In a later rank, it drops the bits that an earlier one had.

  [[nodiscard]] u32 of(u64 code) const {
    return first +
           static_cast<u32>((descending ? operand.encoding.max_code - code : code) >> shift);
  }
};

struct SelectProgram {
  Scan scan;
  // Without a rank, the first `limit` live rows are wanted. With one, any set of live rows that
  // holds the `limit` that sort first. A rank is its parts in mixed radix, below 2^32 - 1.
  std::optional<u32> limit;
  std::vector<RankPart> rank;
  // Whether rows of equal rank are tied, so that the earlier one wins.
  bool rank_is_complete = false;
  // Each goes on where the one before was cut, and is below 2^32 - 2. A GPU turns to the next when
  // many rows share a rank.
  std::vector<std::vector<RankPart>> later_ranks;
  bool last_rank_is_complete = false;

  // No row of the row group ranks lower.
  [[nodiscard]] u32 rank_bound(u32 row_group) const;
};

struct Selected {
  Buffer<u32> rows;  // Ascending.
  std::optional<u32> failed_row;
};

// What routing expects of a program, and a back end picks its strategy by.
struct Estimate {
  double density = 1;  // The share of rows that are live.
  double groups = 1;
  double hottest_share = 1;  // Of rows, before the filter. 1 if nothing is known.
  double run_length = 1;     // How many neighbouring rows share a key.
};

}  // namespace sluice::physical
