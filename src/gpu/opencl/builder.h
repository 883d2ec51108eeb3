#pragma once

#include <optional>
#include <string>

#include "gpu/kernel_cache.h"
#include "gpu/opencl/api.h"

namespace sluice::gpu::opencl {

// Makes one device's kernels, and keeps their programs' binaries on disk.
class Builder {
 public:
  Builder(cl_context context, cl_device_id id);

  [[nodiscard]] const KernelCache& cache() const { return cache_; }
  // From the stored binary if the driver takes it, and else from the text. Callable from any
  // thread.
  [[nodiscard]] Owned<cl_kernel> build(const std::string& text,
                                       const std::optional<std::string>& stored) const;

 private:
  // Null if the driver refuses it.
  [[nodiscard]] Owned<cl_kernel> load(const std::string& binary) const;
  [[nodiscard]] Owned<cl_kernel> kernel_in(cl_program program, cl_int* status) const;
  void store(const std::string& text, cl_program program) const;

  const Api& api_ = Api::get();
  cl_context context_;
  cl_device_id id_;
  KernelCache cache_;
};

}  // namespace sluice::gpu::opencl
