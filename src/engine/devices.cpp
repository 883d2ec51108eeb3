#include "engine/devices.h"

#include <algorithm>

#include "base/error.h"
#include "cpu/simd.h"
#include "engine/listing.h"
#include "gpu/adapters.h"
#include "sluice/names.h"

namespace sluice::engine {

std::string_view name_of(Backend backend) {
  return std::ranges::find(kBackendNames, backend, [](const auto& entry) { return entry.second; })
      ->first;
}

bool Devices::has_adapter(Api& api) {
  try {
    if (api.adapters.empty() && api.missing.empty()) api.adapters = gpu::find_adapters(api.backend);
  } catch (const Error& error) {
    api.missing = error.what();
  }
  return api.missing.empty();
}

bool Devices::has_device(Api& api) {
  try {
    if (!api.gpu && has_adapter(api))
      api.gpu = std::make_unique<gpu::Gpu>(api.adapters.front(), memory_limit_);
  } catch (const Error& error) {
    api.missing = error.what();
  }
  return api.gpu != nullptr;
}

// Looking at an API starts its drivers, so the search ends at the first discrete GPU.
Backend Devices::preferred() {
  for (const auto kind : {gpu::Adapter::Kind::Discrete, gpu::Adapter::Kind::Integrated}) {
    for (Api& api : apis_) {
      if (has_adapter(api) && api.adapters.front().kind == kind && has_device(api))
        return api.backend;
    }
  }
  fail(ErrorKind::Backend, "no GPU was found (`sluice devices` says why)");
}

gpu::Gpu& Devices::open(Backend backend) {
  Api& api = *std::ranges::find(apis_, backend, &Api::backend);
  if (!has_device(api))
    fail(ErrorKind::Backend, "{} is unavailable: {}", name_of(backend), api.missing);
  return *api.gpu;
}

void Devices::reset() {
  for (Api& api : apis_) api.gpu.reset();
}

void Devices::end_statement() {
  for (Api& api : apis_) {
    if (api.gpu) api.gpu->end_statement();
  }
}

io::Rows Devices::describe(unsigned threads) {
  Listing listing(
      {{"backend", TypeId::Text}, {"available", TypeId::Boolean}, {"detail", TypeId::Text}});
  listing.text("cpu").integer(1).text(
      fmt::format("{} threads, {}", threads, cpu::simd::instruction_set()));
  for (Api& api : apis_) {
    const std::string_view name = name_of(api.backend);
    if (!has_adapter(api)) {
      listing.text(name).integer(0).text(fmt::format("{} is unavailable: {}", name, api.missing));
      continue;
    }
    for (const gpu::Adapter& adapter : api.adapters)
      listing.text(name).integer(1).text(gpu::describe(adapter));
  }
  return std::move(listing).finish();
}

}  // namespace sluice::engine
