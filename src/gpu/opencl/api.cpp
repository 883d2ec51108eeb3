#include "gpu/opencl/api.h"

#include "base/error.h"

namespace sluice::gpu::opencl {

const Api& Api::get() {
  static const Api kApi;
  return kApi;
}

void check(cl_int status, const char* doing) {
  if (status == CL_SUCCESS) return;
  const bool exhausted =
      status <= CL_MEM_OBJECT_ALLOCATION_FAILURE && status >= CL_OUT_OF_HOST_MEMORY;
  fail(ErrorKind::Backend, "OpenCL failed while {}: {} (error {})", doing,
       exhausted ? "out of memory or other resources" : "the driver refused", status);
}

}  // namespace sluice::gpu::opencl
