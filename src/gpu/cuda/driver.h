// The few functions of NVIDIA's driver and compiler that Sluice calls. Declaring them here lets
// it build where there is no CUDA toolkit.
#pragma once

#include <string>
#include <vector>

#include "base/integers.h"
#include "gpu/shared_library.h"

namespace sluice::gpu::cuda {

using Status = int;
using Handle = void*;
using Address = u64;

inline constexpr Status kOutOfMemory = 2;
inline constexpr Status kNotReady = 600;

enum DeviceAttribute : u8 {
  kMostThreadsPerBlock = 1,
  kMultiprocessors = 16,
  kIntegrated = 18,
  kCapabilityMajor = 75,
  kCapabilityMinor = 76,
  kMostSharedBytesPerBlock = 97,
};

struct Driver {
  SharedLibrary library{"the NVIDIA driver", "SLUICE_CUDA_LIBRARY", {"libcuda.so.1"}};

  Status (*init)(unsigned) = library["cuInit"];
  Status (*error_string)(Status, const char**) = library["cuGetErrorString"];
  Status (*count_devices)(int*) = library["cuDeviceGetCount"];
  Status (*get_device)(int*, int) = library["cuDeviceGet"];
  Status (*device_name)(char*, int, int) = library["cuDeviceGetName"];
  Status (*device_attribute)(int*, int, int) = library["cuDeviceGetAttribute"];
  Status (*device_memory)(size_t*, int) = library["cuDeviceTotalMem_v2"];
  Status (*retain_context)(Handle*, int) = library["cuDevicePrimaryCtxRetain"];
  Status (*set_context)(Handle) = library["cuCtxSetCurrent"];
  Status (*create_stream)(Handle*, unsigned) = library["cuStreamCreate"];
  Status (*destroy_stream)(Handle) = library["cuStreamDestroy_v2"];
  Status (*query_stream)(Handle) = library["cuStreamQuery"];
  Status (*await_stream)(Handle) = library["cuStreamSynchronize"];
  Status (*allocate)(Address*, size_t) = library["cuMemAlloc_v2"];
  Status (*release)(Address) = library["cuMemFree_v2"];
  Status (*allocate_pinned)(void**, size_t) = library["cuMemAllocHost_v2"];
  Status (*release_pinned)(void*) = library["cuMemFreeHost"];
  Status (*copy_in)(Address, const void*, size_t, Handle) = library["cuMemcpyHtoDAsync_v2"];
  Status (*copy_out)(void*, Address, size_t, Handle) = library["cuMemcpyDtoHAsync_v2"];
  Status (*copy)(Address, Address, size_t, Handle) = library["cuMemcpyDtoDAsync_v2"];
  Status (*fill)(Address, unsigned, size_t, Handle) = library["cuMemsetD32Async"];
  Status (*load_module)(Handle*, const void*) = library["cuModuleLoadData"];
  Status (*unload_module)(Handle) = library["cuModuleUnload"];
  Status (*get_function)(Handle*, Handle, const char*) = library["cuModuleGetFunction"];
  Status (*set_function_attribute)(Handle, int, int) = library["cuFuncSetAttribute"];
  Status (*blocks_per_multiprocessor)(int*, Handle, int, size_t) =
      library["cuOccupancyMaxActiveBlocksPerMultiprocessor"];
  Status (*launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   Handle, void**, void**) = library["cuLaunchKernel"];

  // Throws `ErrorKind::Backend` unless the status is success.
  void check(Status status, const char* doing) const;
};

struct Compiler {
  SharedLibrary library{"NVRTC, the CUDA run-time compiler,",
                        "SLUICE_NVRTC_LIBRARY",
                        {"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"}};

  Status (*create)(Handle*, const char*, const char*, int, const char* const*,
                   const char* const*) = library["nvrtcCreateProgram"];
  Status (*destroy)(Handle*) = library["nvrtcDestroyProgram"];
  Status (*build)(Handle, int, const char* const*) = library["nvrtcCompileProgram"];
  Status (*log_size)(Handle, size_t*) = library["nvrtcGetProgramLogSize"];
  Status (*log)(Handle, char*) = library["nvrtcGetProgramLog"];
  Status (*binary_size)(Handle, size_t*) = library["nvrtcGetCUBINSize"];
  Status (*binary)(Handle, char*) = library["nvrtcGetCUBIN"];

  // Machine code for a compute capability such as 90. Callable from any thread.
  [[nodiscard]] std::vector<char> compile(const std::string& source, int capability) const;
};

}  // namespace sluice::gpu::cuda
