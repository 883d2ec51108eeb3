#pragma once

#include <memory>
#include <string>

#include "gpu/device.h"

namespace sluice::gpu::cuda {

// The first CUDA device. Throws `ErrorKind::Backend`, saying why, if there is none to use.
[[nodiscard]] std::unique_ptr<Device> open_device();

// A kernel as CUDA C++. Its entry point is `sluice_kernel`.
[[nodiscard]] std::string translate(const KernelSource& source);

}  // namespace sluice::gpu::cuda
