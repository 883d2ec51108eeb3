#include "engine/devices.h"

#include <algorithm>

#include "base/error.h"
#include "base/fork.h"
#include "cpu/simd.h"
#include "engine/listing.h"
#include "route/explanation.h"

namespace sluice::engine {

Devices::Devices(Backend wanted, std::optional<u64> memory_limit, Finder find_adapters)
    : wanted_(wanted), memory_limit_(memory_limit), find_adapters_(std::move(find_adapters)) {
  after_fork(this, [this] {
    abandon(mutex_, gpu_, opened_);
    for (Api& api : apis_) abandon(api.adapters, api.missing);
  });
}

Devices::~Devices() { forget_forks(this); }

Devices::Api& Devices::api_of(Backend backend) {
  return *std::ranges::find(apis_, backend, &Api::backend);
}

bool Devices::has_adapter(Api& api) {
  try {
    if (api.adapters.empty() && api.missing.empty()) api.adapters = find_adapters_(api.backend);
  } catch (const Error& error) {
    api.missing = error.what();
  }
  return api.missing.empty();
}

bool Devices::try_to_open(Api& api) {
  if (!has_adapter(api)) return false;
  try {
    const gpu::Adapter& adapter = api.adapters.front();
    // NOLINTNEXTLINE(modernize-make-unique): a `Gpu` cannot move, so it is built in place.
    gpu_.reset(new OpenGpu{api.backend, adapter, {adapter, memory_limit_}});
  } catch (const Error& error) {
    api.missing = error.what();
  }
  return gpu_ != nullptr;
}

// Looking at an API starts its drivers, so a discrete CUDA device ends the search.
bool Devices::open_a_real_gpu() {
#ifdef __APPLE__
  constexpr std::array kPreferred = {Backend::Cuda, Backend::WebGpu, Backend::OpenCl};
#else
  // OpenCL has the shorter round trip, and reports a lost device where wgpu may abort.
  constexpr std::array kPreferred = {Backend::Cuda, Backend::OpenCl, Backend::WebGpu};
#endif
  for (const auto kind : {gpu::Adapter::Kind::Discrete, gpu::Adapter::Kind::Integrated}) {
    for (const Backend backend : kPreferred) {
      Api& api = api_of(backend);
      if (has_adapter(api) && api.adapters.front().kind == kind && try_to_open(api)) return true;
    }
  }
  return false;
}

OpenGpu& Devices::open() {
  const std::scoped_lock lock(mutex_);
  if (gpu_) return *gpu_;
  if (wanted_ == Backend::Auto) {
    absent_ = !open_a_real_gpu();
    if (absent_) fail(ErrorKind::Backend, "{}", route::kNoGpu);
  } else if (Api& api = api_of(wanted_); !try_to_open(api)) {
    fail(ErrorKind::Backend, "{} is unavailable: {}", name_of(wanted_), api.missing);
  }
  opened_ = gpu_.get();
  return *gpu_;
}

void Devices::close() {
  const std::scoped_lock lock(mutex_);
  opened_ = nullptr;
  gpu_.reset();
}

void Devices::forget() {
  close();
  const std::scoped_lock lock(mutex_);
  absent_ = false;
  for (Api& api : apis_) api = {api.backend};
}

io::Rows Devices::describe(unsigned threads) {
  const std::scoped_lock lock(mutex_);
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
