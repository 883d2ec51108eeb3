// The few functions of NVIDIA's driver that Sluice calls. Declaring them here lets it build
// where there is no CUDA toolkit.
#pragma once

#include "base/integers.h"
#include "gpu/shared_library.h"

namespace sluice::gpu::cuda {

using Status = int;
using Handle = void*;
using Address = u64;

inline constexpr Status kOutOfMemory = 2;
inline constexpr Status kStubLibrary = 34;
inline constexpr Status kNoDevice = 100;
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
  Status (*version)(int*) = library["cuDriverGetVersion"];
  Status (*error_string)(Status, const char**) = library["cuGetErrorString"];
  Status (*count_devices)(int*) = library["cuDeviceGetCount"];
  Status (*get_device)(int*, int) = library["cuDeviceGet"];
  Status (*device_name)(char*, int, int) = library["cuDeviceGetName"];
  Status (*device_attribute)(int*, int, int) = library["cuDeviceGetAttribute"];
  Status (*device_memory)(size_t*, int) = library["cuDeviceTotalMem_v2"];
  Status (*retain_context)(Handle*, int) = library["cuDevicePrimaryCtxRetain"];
  Status (*get_context)(Handle*) = library["cuCtxGetCurrent"];
  Status (*set_context)(Handle) = library["cuCtxSetCurrent"];
  Status (*create_stream)(Handle*, unsigned) = library["cuStreamCreate"];
  Status (*destroy_stream)(Handle) = library["cuStreamDestroy_v2"];
  Status (*query_stream)(Handle) = library["cuStreamQuery"];
  Status (*await_stream)(Handle) = library["cuStreamSynchronize"];
  Status (*create_event)(Handle*, unsigned) = library["cuEventCreate"];
  Status (*destroy_event)(Handle) = library["cuEventDestroy_v2"];
  Status (*record_event)(Handle, Handle) = library["cuEventRecord"];
  Status (*await_event)(Handle) = library["cuEventSynchronize"];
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

}  // namespace sluice::gpu::cuda
