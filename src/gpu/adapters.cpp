#include "gpu/adapters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/os/process.h"
#include "gpu/cuda/cuda.h"
#include "gpu/opencl/opencl.h"
#include "gpu/webgpu/webgpu.h"
#include "sluice/names.h"

namespace sluice::gpu {
namespace {

std::vector<Adapter> ask_api(Backend backend) {
#ifdef SLUICE_WITH_WEBGPU
  if (backend == Backend::WebGpu) return webgpu::find_adapters();
#endif
#ifdef SLUICE_WITH_OPENCL
  if (backend == Backend::OpenCl) return opencl::find_adapters();
#endif
  if (backend == Backend::Cuda) return cuda::find_adapters();
  fail(ErrorKind::Backend, "Sluice was built without its headers");
}

std::vector<Adapter> start_drivers(Backend backend) {
  static const int kStarter = os::process_id();
  if (os::process_id() != kStarter)
    fail(ErrorKind::Backend, "this process was forked after GPU drivers had started");
  try {
    // Lavapipe crashes if it loads after PoCL, and any connection may load it later.
    if (backend == Backend::OpenCl) ask_api(Backend::WebGpu);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): OpenCL does not need it.
  }
  return ask_api(backend);
}

bool is_too_small(const Adapter& adapter) {
  const Limits least;
  return adapter.limits.workgroup_threads < least.workgroup_threads ||
         adapter.limits.workgroup_bytes < least.workgroup_bytes ||
         adapter.limits.buffer_bytes < least.buffer_bytes ||
         adapter.limits.bindings < least.bindings;
}

}  // namespace

std::string_view name_of(Backend backend) {
  return std::ranges::find(kBackendNames, backend, [](const auto& entry) { return entry.second; })
      ->first;
}

std::vector<Adapter> find_adapters(Backend backend) {
  std::vector<Adapter> adapters = start_drivers(backend);
  if (adapters.empty()) fail(ErrorKind::Backend, "no driver offers a device");
  for (Adapter& adapter : adapters) {
    if (adapter.problem.empty() && is_too_small(adapter))
      adapter.problem = "its limits are below WebGPU's defaults, which Sluice needs";
  }
  std::ranges::stable_sort(adapters, {}, &Adapter::kind);
  return adapters;
}

bool is_named(std::string_view device, size_t number, const Adapter& adapter) {
  if (device.empty()) return true;
  // More digits are a model, such as 4090.
  if (device.size() <= 2 && device.find_first_not_of("0123456789") == std::string_view::npos)
    return std::stoul(std::string(device)) == number;
  const auto folded = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  return !std::ranges::search(adapter.name, device, {}, folded, folded).empty();
}

Adapter choose_adapter(Backend backend, std::string_view device) {
  const std::vector<Adapter> adapters = find_adapters(backend);
  for (size_t number = 0; number < adapters.size(); ++number) {
    if (adapters[number].problem.empty() && is_named(device, number, adapters[number]))
      return adapters[number];
  }
  fail(ErrorKind::Backend, "{}", why_none_of(adapters, device));
}

std::string why_none_of(std::span<const Adapter> adapters, std::string_view device) {
  std::vector<std::string> problems;
  for (size_t number = 0; number < adapters.size(); ++number) {
    if (is_named(device, number, adapters[number])) problems.push_back(describe(adapters[number]));
  }
  if (!problems.empty()) return fmt::format("{}", fmt::join(problems, "; "));
  return fmt::format("no device matches '{}'; there is {}", device, numbered_names(adapters));
}

std::string numbered_names(std::span<const Adapter> adapters) {
  std::vector<std::string> names;
  for (const Adapter& adapter : adapters) {
    names.push_back(fmt::format("{}: {}{}", names.size(), adapter.name,
                                adapter.kind == Adapter::Kind::Software ? " (software)" : ""));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string describe(const Adapter& adapter) {
  if (!adapter.problem.empty())
    return fmt::format("{} cannot be used: {}", adapter.name, adapter.problem);
  constexpr std::array kKinds = {"discrete GPU", "integrated GPU",
                                 "software, used only when forced"};
  const Limits& limits = adapter.limits;
  return fmt::format(
      "{} ({}): {} MiB, {} bindings of {} MiB, workgroups of {} threads and {} KiB, {}{}{}",
      adapter.name, kKinds[static_cast<size_t>(adapter.kind)], limits.memory_bytes >> 20,
      limits.bindings, limits.buffer_bytes >> 20, limits.workgroup_threads,
      limits.workgroup_bytes >> 10, limits.f64 ? "f64" : "no f64",
      limits.wide_atomics ? ", 64-bit atomics" : "", limits.subgroups ? ", subgroups" : "");
}

}  // namespace sluice::gpu
