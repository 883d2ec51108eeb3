#pragma once

#include <string>
#include <vector>

#include "gpu/kernel_cache.h"

namespace sluice::gpu::cuda {

// Machine code for one card and driver, from the disk or else from NVRTC. That library is large,
// so the disk also remembers which one suited, and it is loaded only when a kernel needs it.
class Toolchain {
 public:
  // As `Compiler::suiting`, it throws if no NVRTC suits them.
  Toolchain(int capability, int driver_version);

  [[nodiscard]] const KernelCache& cache() const { return cache_; }
  // Also stores it. Callable from any thread.
  [[nodiscard]] std::string compile(const std::string& source) const;

 private:
  // Of the NVRTC that suits: its path, and a line that changes when the file does.
  [[nodiscard]] std::string stamp_of_nvrtc() const;

  std::vector<std::string> files_;
  int capability_;
  int driver_version_;
  KernelCache cache_;
};

}  // namespace sluice::gpu::cuda
