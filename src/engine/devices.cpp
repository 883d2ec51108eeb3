#include "engine/devices.h"

#include <algorithm>

#include "base/error.h"
#include "cpu/simd.h"
#include "engine/listing.h"
#include "gpu/cuda/cuda.h"
#include "sluice/names.h"

namespace sluice::engine {

std::string_view name_of(Backend backend) {
  return std::ranges::find(kBackendNames, backend, [](const auto& entry) { return entry.second; })
      ->first;
}

gpu::Gpu& Devices::open(Backend backend) {
  if (backend != Backend::Cuda) {
    fail(ErrorKind::Backend, "{} is unavailable: this version of Sluice has no such back end",
         name_of(backend));
  }
  if (!cuda_ && cuda_missing_.empty()) {
    try {
      cuda_ = std::make_unique<gpu::Gpu>(gpu::cuda::open_device(), memory_limit_);
    } catch (const Error& error) {
      cuda_missing_ = error.what();
    }
  }
  if (!cuda_) fail(ErrorKind::Backend, "cuda is unavailable: {}", cuda_missing_);
  return *cuda_;
}

void Devices::trim() {
  if (cuda_) cuda_->trim();
}

io::Rows Devices::describe(unsigned threads) {
  Listing listing(
      {{"backend", TypeId::Text}, {"available", TypeId::Boolean}, {"detail", TypeId::Text}});
  listing.text("cpu").integer(1).text(
      fmt::format("{} threads, {}", threads, cpu::simd::instruction_set()));
  for (const Backend backend : {Backend::Cuda, Backend::WebGpu, Backend::OpenCl}) {
    listing.text(name_of(backend));
    try {
      const gpu::Device& device = open(backend).device();
      const gpu::Limits& limits = device.limits();
      listing.integer(1).text(fmt::format("{}: {} compute units, {} MiB, {} KiB for a workgroup",
                                          device.name(), limits.compute_units,
                                          limits.memory_bytes >> 20, limits.workgroup_bytes >> 10));
    } catch (const Error& error) {
      listing.integer(0).text(error.what());
    }
  }
  return std::move(listing).finish();
}

}  // namespace sluice::engine
