#pragma once

#include <string>
#include <vector>

#include "gpu/device.h"

namespace sluice::gpu::cuda {

// Throws `ErrorKind::Backend` without a driver. A card that no compiler suits has a `problem`.
[[nodiscard]] std::vector<Adapter> find_adapters();

// A kernel as CUDA C++. Its entry point is `sluice_kernel`.
[[nodiscard]] std::string translate(const KernelSource& source);

}  // namespace sluice::gpu::cuda
