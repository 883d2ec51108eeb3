// Wraps wgpu-native, whose adapters then pass for discrete GPUs. SLUICE_WGPU_FAULT makes it
// behave as version 27 does on other machines:
//
//   drop   skips dispatches silently
//   full   holds 4 MiB of storage buffers, and calls a lack of more a validation error
//   lost   loses the device at its first commands, and then aborts where wgpu would
//   metal  reports Metal's limits
#include <dlfcn.h>
#include <wgpu.h>

#include <cstdlib>
#include <map>
#include <string_view>

namespace {

WGPUUncapturedErrorCallbackInfo on_error;
bool is_lost = false;
std::map<WGPUBuffer, uint64_t> storage;

bool has_fault(std::string_view fault) {
  const char* const chosen = std::getenv("SLUICE_WGPU_FAULT");
  return chosen != nullptr && chosen == fault;
}

void report(const char* message) {
  on_error.callback(nullptr, WGPUErrorType_Validation, {message, WGPU_STRLEN}, on_error.userdata1,
                    on_error.userdata2);
}

void abort_if_lost() {
  if (is_lost) std::abort();
}

}  // namespace

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): wgpu's header has other names.
WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo* info) {
  const WGPUStatus status = REAL(wgpuAdapterGetInfo)(adapter, info);
  info->adapterType = WGPUAdapterType_DiscreteGPU;
  if (has_fault("metal")) info->backendType = WGPUBackendType_Metal;
  return status;
}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits* limits) {
  const WGPUStatus status = REAL(wgpuAdapterGetLimits)(adapter, limits);
  if (has_fault("metal")) {
    limits->maxStorageBuffersPerShaderStage = 31;
    limits->maxComputeInvocationsPerWorkgroup = limits->maxComputeWorkgroupSizeX = 1024;
  }
  return status;
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor* descriptor,
                                    WGPURequestDeviceCallbackInfo callback) {
  on_error = descriptor->uncapturedErrorCallbackInfo;
  is_lost = false;
  return REAL(wgpuAdapterRequestDevice)(adapter, descriptor, callback);
}

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor* descriptor) {
  WGPUBuffer buffer = REAL(wgpuDeviceCreateBuffer)(device, descriptor);
  if (!has_fault("full") || (descriptor->usage & WGPUBufferUsage_Storage) == 0) return buffer;
  storage[buffer] = descriptor->size;
  uint64_t held = 0;
  for (const auto& [each, bytes] : storage) held += bytes;
  if (held > 4 << 20) report("Validation Error\n\nCaused by:\n  Not enough memory left.\n");
  return buffer;
}

void wgpuBufferRelease(WGPUBuffer buffer) {
  storage.erase(buffer);
  REAL(wgpuBufferRelease)(buffer);
}

void wgpuComputePassEncoderDispatchWorkgroups(WGPUComputePassEncoder pass, uint32_t x, uint32_t y,
                                              uint32_t z) {
  if (!has_fault("drop")) REAL(wgpuComputePassEncoderDispatchWorkgroups)(pass, x, y, z);
}

WGPUCommandBuffer wgpuCommandEncoderFinish(WGPUCommandEncoder encoder,
                                           const WGPUCommandBufferDescriptor* descriptor) {
  is_lost = has_fault("lost");
  if (is_lost) report("Validation Error\n\nCaused by:\n  Parent device is lost\n");
  return REAL(wgpuCommandEncoderFinish)(encoder, descriptor);
}

void wgpuQueueSubmit(WGPUQueue queue, size_t count, const WGPUCommandBuffer* commands) {
  abort_if_lost();
  REAL(wgpuQueueSubmit)(queue, count, commands);
}

WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait, const WGPUSubmissionIndex* index) {
  abort_if_lost();
  return REAL(wgpuDevicePoll)(device, wait, index);
}

void wgpuDeviceRelease(WGPUDevice device) {
  abort_if_lost();
  REAL(wgpuDeviceRelease)(device);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
