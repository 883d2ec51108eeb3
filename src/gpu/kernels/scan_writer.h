#pragma once

#include <functional>
#include <optional>

#include "gpu/kernels/operators.h"
#include "gpu/kernels/scan_loop.h"

namespace sluice::gpu {

// Workgroup memory that a scan's lookup tables may take.
[[nodiscard]] u32 staging_words(const physical::Scan& scan, const Limits& limits);

// The filters of a row that are ranges, with their answers.
using RangeTests = std::vector<std::pair<const physical::Leaf*, Value>>;

// Writes one program's filters and expressions, for the current row of a loop that loads its
// columns.
class ScanWriter {
 public:
  ScanWriter(KernelWriter& out, ScanLoop& loop, const physical::Scan& scan);

  // Programs that share the loop also share what is `known`.
  void if_live(const std::function<void()>& then, RangeTests* known = nullptr);

  // For a live row. Call them outside any further block: a leaf is declared only once.
  [[nodiscard]] Value value(const Expr& expr);
  [[nodiscard]] Code code(const physical::Operand& operand);
  [[nodiscard]] std::string write_membership(const text::DocumentSetPtr& set,
                                             const std::string& member);
  // Fails the query if the condition holds, and otherwise writes `then`.
  void fail_or(const std::string& condition, const std::function<void()>& then);

 private:
  [[nodiscard]] Value filter_value(const Expr& filter, RangeTests* known);
  [[nodiscard]] const Code& leaf_code(size_t index);
  [[nodiscard]] Value range_value(const physical::Leaf& leaf);
  [[nodiscard]] Value set_value(size_t index, const std::string& matters);
  [[nodiscard]] Value leaf_value(size_t index, Type type);

  KernelWriter& out_;
  ScanLoop& loop_;
  const physical::Scan& scan_;
  std::vector<std::optional<Code>> leaf_codes_;
};

// The w64 ordinal of a code of an affine encoding.
[[nodiscard]] std::string write_ordinal(KernelWriter& out, const Encoding& encoding,
                                        const Code& code);

}  // namespace sluice::gpu
