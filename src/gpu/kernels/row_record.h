#pragma once

#include "gpu/kernels/records.h"
#include "gpu/kernels/scan_writer.h"

namespace sluice::gpu {

// What one live row adds to its group.
struct RowRecord {
  Record record;
  std::string error = "false";
};

[[nodiscard]] RowRecord write_row_record(KernelWriter& out, ScanWriter& scan,
                                         const plan::GroupProgram& program);

}  // namespace sluice::gpu
