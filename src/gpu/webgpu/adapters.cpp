#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "gpu/webgpu/api.h"
#include "gpu/webgpu/webgpu.h"

namespace sluice::gpu::webgpu {
namespace {

// Kept to the end of the process. OpenGL is left out, because its adapters repeat the others.
WGPUInstance instance(const Api& api) {
  static const auto kInstance = [&api] {
    const WGPUInstanceExtras extras{
        .chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
        .backends = WGPUInstanceBackend_Primary,
        .flags = WGPUInstanceFlag_DiscardHalLabels};
    const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
    return api.wgpuCreateInstance(&descriptor);
  }();
  return kInstance;
}

bool holds_to_default_limits() {
  const char* const chosen = std::getenv("SLUICE_WEBGPU_LIMITS");
  const std::string_view value = chosen != nullptr ? chosen : "adapter";
  if (value != "adapter" && value != "default")
    fail(ErrorKind::Backend, "SLUICE_WEBGPU_LIMITS is '{}'; it may be 'adapter' or 'default'",
         value);
  return value == "default";
}

Limits offered_limits(const Api& api, WGPUAdapter handle) {
  WGPULimits offered{};
  api.wgpuAdapterGetLimits(handle, &offered);
  const auto subgroups = static_cast<WGPUFeatureName>(WGPUNativeFeature_Subgroup);
  return {.workgroup_threads =
              std::min(offered.maxComputeInvocationsPerWorkgroup, offered.maxComputeWorkgroupSizeX),
          .workgroup_bytes = offered.maxComputeWorkgroupStorageSize,
          .bindings = std::min(offered.maxStorageBuffersPerShaderStage, 256U),
          .buffer_bytes =
              std::min(offered.maxStorageBufferBindingSize, offered.maxBufferSize) & ~u64{15},
          .subgroups = api.wgpuAdapterHasFeature(handle, subgroups) != 0};
}

// Metal lowers the limit on threads for a kernel that needs many registers, and wgpu then skips its
// dispatch. Its 31 buffers include the parameters, and one in which wgpu passes the others' sizes.
Limits within_metal(Limits limits) {
  limits.workgroup_threads = std::min(limits.workgroup_threads, kLeastThreads);
  limits.bindings = std::min(limits.bindings, 29U);
  return limits;
}

Adapter adapter_for(const Api& api, const std::shared_ptr<WGPUAdapterImpl>& handle) {
  Adapter adapter;
  WGPUAdapterInfo info{.adapterType = WGPUAdapterType_Unknown};
  api.wgpuAdapterGetInfo(handle.get(), &info);
  adapter.name = text_of(info.device);
  if (info.adapterType != WGPUAdapterType_DiscreteGPU) adapter.kind = Adapter::Kind::Integrated;
  if (info.adapterType == WGPUAdapterType_CPU) adapter.kind = Adapter::Kind::Software;
  const bool is_metal = info.backendType == WGPUBackendType_Metal;
  api.wgpuAdapterInfoFreeMembers(info);

  adapter.limits = with_untold_limits(
      holds_to_default_limits() ? Limits() : offered_limits(api, handle.get()), adapter.kind);
  if (is_metal) adapter.limits = within_metal(adapter.limits);
  adapter.open = [handle, limits = adapter.limits,
                  software = adapter.kind == Adapter::Kind::Software] {
    return open_device(handle.get(), limits, software);
  };
  return adapter;
}

}  // namespace

std::vector<Adapter> find_adapters() {
  const Api& api = Api::get();
  std::vector<WGPUAdapter> handles(
      api.wgpuInstanceEnumerateAdapters(instance(api), nullptr, nullptr));
  api.wgpuInstanceEnumerateAdapters(instance(api), nullptr, handles.data());
  std::vector<Adapter> adapters;
  for (WGPUAdapter handle : handles)
    adapters.push_back(adapter_for(api, {handle, api.wgpuAdapterRelease}));
  return adapters;
}

}  // namespace sluice::gpu::webgpu
