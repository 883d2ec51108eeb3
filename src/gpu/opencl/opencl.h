#pragma once

#include <string>
#include <vector>

#include "gpu/device.h"

namespace sluice::gpu::opencl {

// Of every platform. Throws `ErrorKind::Backend` without the ICD loader.
[[nodiscard]] std::vector<Adapter> find_adapters();

// A kernel as OpenCL C 1.2. Its entry point is `sluice_kernel`.
[[nodiscard]] std::string translate(const KernelSource& source, bool f64, bool unrolled);

}  // namespace sluice::gpu::opencl
