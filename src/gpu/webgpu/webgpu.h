#pragma once

#include <string>
#include <vector>

#include "gpu/device.h"

namespace sluice::gpu::webgpu {

// Through wgpu-native. Throws `ErrorKind::Backend` without that library.
[[nodiscard]] std::vector<Adapter> find_adapters();

// Adds the two figures that WebGPU does not tell. A device with less memory says so when it is
// full.
[[nodiscard]] Limits with_untold_limits(Limits limits, Adapter::Kind kind);

// A kernel as WGSL. Its entry point is `sluice_kernel`, and its parameters are a uniform buffer,
// bound after the others.
[[nodiscard]] std::string translate(const KernelSource& source, bool unrolled);

}  // namespace sluice::gpu::webgpu
