#include <algorithm>
#include <array>

#include "gpu/opencl/api.h"
#include "gpu/opencl/opencl.h"

namespace sluice::gpu::opencl {
namespace {

// Zero where the device does not know the question.
template <typename Value>
Value info(cl_device_id id, cl_device_info which) {
  Value value{};
  Api::get().clGetDeviceInfo(id, which, sizeof value, &value, nullptr);
  return value;
}

// A FLOAT is computed as a double and narrowed, so subnormals must survive in both.
bool has_exact_floats(cl_device_id id) {
  constexpr cl_device_fp_config kNeeded = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  return (info<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) &
          info<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) & kNeeded) == kNeeded;
}

Adapter adapter_for(cl_device_id id) {
  Adapter adapter{.name = info<std::array<char, 1024>>(id, CL_DEVICE_NAME).data()};
  if (info<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0)
    adapter.kind = Adapter::Kind::Integrated;
  // Mesa's software device claims to be a GPU when it is told to.
  const bool software = (info<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0 ||
                        adapter.name.starts_with("llvmpipe");
  if (software) adapter.kind = Adapter::Kind::Software;

  // A processor offers megabytes to a workgroup, which would each have to clear.
  constexpr cl_ulong kMostLocalBytes = 64 << 10;
  // Some drivers keep a few bytes of it for themselves.
  constexpr cl_ulong kReservedBytes = 16;
  const cl_ulong local_bytes =
      std::min(info<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE), kMostLocalBytes);
  const size_t threads = std::min<size_t>(info<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                          software ? kLeastThreads : 1024);
  adapter.limits = {
      .compute_units = std::max(info<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS), 1U),
      .workgroup_threads = static_cast<u32>(threads),
      .workgroup_bytes = static_cast<u32>(std::max(local_bytes, kReservedBytes) - kReservedBytes),
      .bindings = 64,
      .buffer_bytes =
          std::min<u64>(info<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE), u64{16} << 30),
      .argument_bytes = info<size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE),
      .memory_bytes = info<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
      .f64 = has_exact_floats(id)};
  adapter.open = [id, limits = adapter.limits, software] {
    return open_device(id, limits, software);
  };
  return adapter;
}

}  // namespace

// Having no platform, or no device on one, is an error that leaves the count at zero.
std::vector<Adapter> find_adapters() {
  const Api& api = Api::get();
  std::array<cl_platform_id, 16> platforms{};
  cl_uint platform_count = 0;
  api.clGetPlatformIDs(platforms.size(), platforms.data(), &platform_count);
  std::vector<Adapter> adapters;
  for (cl_platform_id platform :
       std::span(platforms).first(std::min<size_t>(platform_count, platforms.size()))) {
    cl_uint count = 0;
    api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    std::vector<cl_device_id> ids(count);
    api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
    for (cl_device_id id : ids) {
      if (info<cl_bool>(id, CL_DEVICE_AVAILABLE) && info<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE))
        adapters.push_back(adapter_for(id));
    }
  }
  return adapters;
}

}  // namespace sluice::gpu::opencl
