#include "engine/calibration.h"

#include "engine/engine.h"
#include "exec/dispatch/stored_profile.h"
#include "exec/listing.h"
#include "gpu/adapters.h"
#include "lab/cpu_rates.h"
#include "lab/rates.h"

namespace sluice::engine {
namespace {

std::optional<route::MeasuredGpu> measure_gpu(const Options& options) {
  if (options.backend == Backend::Cpu) return std::nullopt;
  exec::Devices devices(options, gpu::find_adapters);
  if (options.backend == Backend::Auto) devices.require_named();
  try {
    devices.open();
  } catch (const Error&) {
    if (options.backend != Backend::Auto) throw;
  }
  for (const std::string& notice : devices.take_notices()) {
    if (options.on_notice) options.on_notice(notice);
  }
  if (devices.opened() == nullptr) return std::nullopt;
  const exec::OpenGpu& open = *devices.opened();
  return route::MeasuredGpu{open.backend, open.adapter.name, lab::measure_rates(open.adapter)};
}

}  // namespace

Result calibrate(const Options& options) {
  route::Profile profile = exec::load_profile([](std::string_view) {}).value_or(route::Profile());
  const std::optional<route::MeasuredGpu> gpu = measure_gpu(options);
  Workers workers(options.threads);
  profile.cpu = lab::measure_cpu_rates(workers);

  exec::Listing listing(
      {{"backend", TypeId::Text}, {"rate", TypeId::Text}, {"value", TypeId::Double}});
  const auto list = [&](Backend backend, const auto& rates, const auto& names) {
    for (const auto& [name, member] : names)
      listing.text(exec::name_of(backend))
          .text(name)
          .real(std::stod(fmt::format("{:.3g}", rates.*member)));
  };
  list(Backend::Cpu, profile.cpu, exec::kCpuRates);
  if (gpu) {
    list(gpu->backend, gpu->rates, exec::kGpuRates);
    std::erase_if(profile.gpus,
                  [&](const route::MeasuredGpu& old) { return old.backend == gpu->backend; });
    profile.gpus.push_back(*gpu);
  }
  const std::string path = exec::store_profile(profile).string();
  if (options.on_notice) {
    options.on_notice(fmt::format("the profile of the CPU{} is stored in {}",
                                  gpu ? " and " + gpu->name : "", path));
  }
  return result_of(std::move(listing).finish());
}

}  // namespace sluice::engine
