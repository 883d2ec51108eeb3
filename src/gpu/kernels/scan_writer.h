#pragma once

#include <functional>
#include <optional>

#include "gpu/kernels/operators.h"
#include "plan/program.h"

namespace sluice::gpu {

// An operand's code for the current row: a u32, or a w64 when `wide`. A NULL has the encoding's
// null code, or 0.
struct Code {
  std::string value;
  bool wide = false;
  std::string null = "false";
  std::string error = "false";

  [[nodiscard]] std::string as_w64() const { return wide ? value : "widen(" + value + ")"; }
};

// Workgroup memory that a scan's lookup tables may take.
[[nodiscard]] u32 staging_words(const plan::Scan& scan, const Limits& limits);

// Writes the loop that every strategy shares. A workgroup takes a contiguous run of row groups
// (`item` counts them), and a thread loads a few neighbouring rows at a time, from `first_row`.
class ScanWriter {
 public:
  struct Hooks {
    std::function<void()> before_row_group;
    std::function<void()> before_rows;
    std::function<void()> live_row;  // The row is `first_row + r`.
    std::function<void()> after_rows;
    std::function<void()> after_row_group;
  };

  // A `bulky` row body is unrolled less, which keeps compiling quick and registers free.
  ScanWriter(KernelWriter& out, const plan::Scan& scan, bool bulky);

  // For a kernel whose hooks test a set of their own. Call it before `write`.
  void expect_set() { has_sets_ = true; }

  void write(const Hooks& hooks);

  // For `live_row`. Call them outside any block that it opens: a leaf is declared only once.
  [[nodiscard]] Value value(const Expr& expr);
  [[nodiscard]] Code code(const plan::Operand& operand);
  [[nodiscard]] std::string write_membership(const text::DocumentSetPtr& set,
                                             const std::string& member);
  // Fails the query if the condition holds, and otherwise writes `then`.
  void fail_or(const std::string& condition, const std::function<void()>& then);

 private:
  // Where a column's codes are read from.
  struct Source {
    std::string array;
    u32 element_words;
    std::string origin;  // The element where row 0 would be.
  };

  [[nodiscard]] u32 words_per_load(size_t column) const;
  // Returns the parameters that hold a slice's first item and its count.
  std::pair<std::string, std::string> bind_columns();
  void write_loads();
  void write_row(const Hooks& hooks);
  [[nodiscard]] Code column_code(const ColumnPtr& column);
  [[nodiscard]] std::string is_code(const Code& code, std::optional<u64> wanted);
  [[nodiscard]] const Code& leaf_code(size_t index);
  [[nodiscard]] Value range_value(const plan::Leaf& leaf);
  [[nodiscard]] Value set_value(size_t index);
  [[nodiscard]] Value leaf_value(size_t index, Type type);

  KernelWriter& out_;
  const plan::Scan& scan_;
  std::vector<ColumnPtr> columns_;  // The widest first.
  std::vector<Source> sources_;
  u32 rows_per_load_;
  std::vector<std::optional<Code>> leaf_codes_;
  bool has_sets_ = false;
};

// The number of the row group that `item` stands for.
[[nodiscard]] std::string write_row_group(KernelWriter& out, const plan::Scan& scan);
// The w64 ordinal of a code of an affine encoding.
[[nodiscard]] std::string write_ordinal(KernelWriter& out, const Encoding& encoding,
                                        const Code& code);

}  // namespace sluice::gpu
