#include "gpu/cuda/driver.h"

#include <array>

#include "base/error.h"

namespace sluice::gpu::cuda {

void Driver::check(Status status, const char* doing) const {
  if (status == 0) return;
  const char* text = nullptr;
  error_string(status, &text);
  fail(ErrorKind::Backend, "CUDA failed while {}: {} (error {})", doing,
       text != nullptr ? text : "unknown error", status);
}

std::vector<char> Compiler::compile(const std::string& source, int capability) const {
  Handle program = nullptr;
  if (create(&program, source.c_str(), "sluice_kernel.cu", 0, nullptr, nullptr) != 0) {
    fail(ErrorKind::Backend, "NVRTC could not start compiling");
  }
  const std::string architecture = "--gpu-architecture=sm_" + std::to_string(capability);
  // A fused multiply-add would round differently from the other back ends.
  const std::array options = {architecture.c_str(), "--fmad=false", "-w"};
  const bool built = build(program, options.size(), options.data()) == 0;
  size_t size = 0;
  (built ? binary_size : log_size)(program, &size);
  std::vector<char> output(size + 1);
  (built ? binary : log)(program, output.data());
  destroy(&program);
  if (!built) fail(ErrorKind::Backend, "NVRTC could not compile a kernel: {}", output.data());
  return output;
}

}  // namespace sluice::gpu::cuda
