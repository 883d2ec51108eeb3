#include "route/rule.h"

#include <fmt/format.h>

namespace sluice::route {

std::optional<std::string> reason_to_stay_on_cpu(const plan::Scan& scan, bool kept) {
  // The CPU answers fewer in about a millisecond, and a new kernel takes hundreds to compile.
  constexpr u64 kLeastGpuRows = u64{1} << 22;
  const u64 rows = scan.rows_read();
  if (rows < kLeastGpuRows)
    return fmt::format("Reading {} rows is too little work for a GPU.", rows);
  if (!kept) return "These rows may be read only once, which would not repay uploading them.";
  return std::nullopt;
}

}  // namespace sluice::route
