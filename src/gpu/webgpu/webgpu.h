#pragma once

#include <string>
#include <vector>

#include "gpu/device.h"

namespace sluice::gpu::webgpu {

// Through wgpu-native. Throws `ErrorKind::Backend` without that library.
[[nodiscard]] std::vector<Adapter> find_adapters();

// A kernel as WGSL. Its entry point is `sluice_kernel`, and its parameters are a uniform buffer,
// bound after the others.
[[nodiscard]] std::string translate(const KernelSource& source, bool unrolled);

}  // namespace sluice::gpu::webgpu
