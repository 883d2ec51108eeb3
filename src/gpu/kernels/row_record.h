#pragma once

#include "gpu/kernels/records.h"
#include "gpu/kernels/scan_writer.h"

namespace sluice::gpu {

// What one live row adds to its group.
struct RowRecord {
  Record record;  // A Distinct measure has 1 for any row that it takes.
  std::string error = "false";
  std::vector<Code> operands;
};

[[nodiscard]] RowRecord write_row_record(KernelWriter& out, ScanWriter& scan,
                                         const physical::GroupProgram& program);

}  // namespace sluice::gpu
