#pragma once

#include <functional>
#include <optional>

#include "gpu/kernels/kernel_writer.h"
#include "gpu/relations/columns.h"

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

struct IndexKey;

// Writes the loop that every strategy shares. A workgroup takes a contiguous run of row groups
// (`item` counts them), and a thread loads a few neighbouring rows at a time, from `first_row`.
class ScanLoop {
 public:
  struct Hooks {
    std::function<void()> before_row_group;
    std::function<void()> before_rows;
    std::function<void()> row;  // It is `first_row + r`, and exists if `r < rows_left`.
    std::function<void()> after_rows;
    std::function<void()> after_row_group;
    // Whether any of so many rows from `first_row` is wanted. If not, none is loaded.
    std::function<std::string(u32 rows)> wants_rows;
  };

  // A `bulky` row body is unrolled less, which keeps compiling quick and registers free.
  ScanLoop(KernelWriter& out, const physical::Scan& scan, bool bulky);

  // For a kernel whose hooks test a set of their own. Call it before `write`.
  void expect_set() { has_sets_ = true; }

  void write(const Hooks& hooks);
  // For hooks that know nothing of row groups. A small relation then has a thread for each row.
  void write_in_any_order(const Hooks& hooks);

  // For the `row` hook.
  [[nodiscard]] Code code_of(const ColumnPtr& column);
  // From here on, rows for which this fails need not be probed. It may only narrow within a row.
  void set_live(std::string live) { live_ = std::move(live); }

 private:
  // Where a column's codes are read from.
  struct Source {
    std::string array;
    u32 element_words;
    std::string origin;  // The element where row 0 would be.
  };

  void add_column(const ColumnPtr& column);
  void open_scan();
  void write_rows(const Hooks& hooks, u32 rows);
  void close_scan();
  [[nodiscard]] Code stored_code(const ColumnPtr& column);
  [[nodiscard]] Code device_code(const Column& column, const DeviceCodes& codes);
  [[nodiscard]] IndexKey key_of(const RowMap& map);
  [[nodiscard]] std::string entry_of(const RowMap& map);
  [[nodiscard]] u32 words_per_load(size_t column) const;
  // Returns the parameters that hold a slice's first item and its count.
  std::pair<std::string, std::string> bind_columns();
  void write_loads();

  KernelWriter& out_;
  const physical::Scan& scan_;
  std::vector<ColumnPtr> columns_;  // Those of the host, the widest first.
  std::vector<Source> sources_;
  u32 rows_per_load_;
  bool has_sets_ = false;
  bool reads_heap_ = false;
  std::string live_ = "true";
  std::vector<std::pair<const RowMap*, std::string>> entries_;  // Of the current row.
};

// The number of the row group that `item` stands for.
[[nodiscard]] std::string write_row_group(KernelWriter& out, const physical::Scan& scan);
[[nodiscard]] std::string write_is_code(KernelWriter& out, const Code& code,
                                        std::optional<u64> wanted);

}  // namespace sluice::gpu
