// wgpu-native, loaded at run time.
#pragma once

#include <wgpu.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gpu/device.h"
#include "gpu/shared_library.h"

namespace sluice::gpu::webgpu {

struct Api {
  // Throws `ErrorKind::Backend` if the library is missing or of another version.
  [[nodiscard]] static const Api& get();

  SharedLibrary library{
      "wgpu-native", "SLUICE_WGPU_LIBRARY", {"libwgpu_native.so", "libwgpu_native.dylib"}};

  SLUICE_IMPORT(wgpuGetVersion);
  SLUICE_IMPORT(wgpuCreateInstance);
  SLUICE_IMPORT(wgpuInstanceEnumerateAdapters);
  SLUICE_IMPORT(wgpuAdapterGetInfo);
  SLUICE_IMPORT(wgpuAdapterInfoFreeMembers);
  SLUICE_IMPORT(wgpuAdapterGetLimits);
  SLUICE_IMPORT(wgpuAdapterHasFeature);
  SLUICE_IMPORT(wgpuAdapterRequestDevice);
  SLUICE_IMPORT(wgpuAdapterRelease);
  SLUICE_IMPORT(wgpuDeviceGetQueue);
  SLUICE_IMPORT(wgpuDeviceCreateBuffer);
  SLUICE_IMPORT(wgpuDeviceCreateShaderModule);
  SLUICE_IMPORT(wgpuDeviceCreateBindGroupLayout);
  SLUICE_IMPORT(wgpuDeviceCreatePipelineLayout);
  SLUICE_IMPORT(wgpuDeviceCreateComputePipeline);
  SLUICE_IMPORT(wgpuDeviceCreateBindGroup);
  SLUICE_IMPORT(wgpuDeviceCreateCommandEncoder);
  SLUICE_IMPORT(wgpuDevicePoll);
  SLUICE_IMPORT(wgpuDeviceRelease);
  SLUICE_IMPORT(wgpuQueueWriteBuffer);
  SLUICE_IMPORT(wgpuQueueSubmit);
  SLUICE_IMPORT(wgpuQueueRelease);
  SLUICE_IMPORT(wgpuBufferMapAsync);
  SLUICE_IMPORT(wgpuBufferGetConstMappedRange);
  SLUICE_IMPORT(wgpuBufferUnmap);
  SLUICE_IMPORT(wgpuBufferRelease);
  SLUICE_IMPORT(wgpuShaderModuleRelease);
  SLUICE_IMPORT(wgpuBindGroupLayoutRelease);
  SLUICE_IMPORT(wgpuPipelineLayoutRelease);
  SLUICE_IMPORT(wgpuComputePipelineRelease);
  SLUICE_IMPORT(wgpuBindGroupRelease);
  SLUICE_IMPORT(wgpuCommandEncoderBeginComputePass);
  SLUICE_IMPORT(wgpuCommandEncoderClearBuffer);
  SLUICE_IMPORT(wgpuCommandEncoderCopyBufferToBuffer);
  SLUICE_IMPORT(wgpuCommandEncoderFinish);
  SLUICE_IMPORT(wgpuCommandEncoderRelease);
  SLUICE_IMPORT(wgpuCommandBufferRelease);
  SLUICE_IMPORT(wgpuComputePassEncoderSetPipeline);
  SLUICE_IMPORT(wgpuComputePassEncoderSetBindGroup);
  SLUICE_IMPORT(wgpuComputePassEncoderDispatchWorkgroups);
  SLUICE_IMPORT(wgpuComputePassEncoderEnd);
  SLUICE_IMPORT(wgpuComputePassEncoderRelease);
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

[[nodiscard]] std::string text_of(WGPUStringView view);

// Set for good once any call has found its device lost.
using LostFlag = std::atomic<bool>;

// wgpu reports a call's failure to one of these callbacks, on the calling thread, before it
// returns. `lost` is the device's `LostFlag`, or null while there is no device.
void note_error(const WGPUDevice* device, WGPUErrorType type, WGPUStringView message, void* lost,
                void*);
void note_loss(const WGPUDevice* device, WGPUDeviceLostReason reason, WGPUStringView message,
               void* lost, void*);
// Throws `ErrorKind::Backend` if a call of this thread has failed since the last check.
void check(const char* doing);
// So that what one device left behind is not blamed on the next.
void forget_failure();
// Whether the failure was for lack of memory. If so, it is forgotten.
[[nodiscard]] bool ran_out_of_memory();

[[nodiscard]] std::unique_ptr<Device> open_device(WGPUAdapter handle, const Limits& limits,
                                                  bool software);

}  // namespace sluice::gpu::webgpu
