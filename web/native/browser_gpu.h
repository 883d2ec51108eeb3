// The browser's WebGPU behind the core's device interface.
#pragma once

#include <vector>

#include "gpu/device.h"
#include "route/profile.h"

namespace sluice::web {

// A `Devices::Finder`.
[[nodiscard]] std::vector<gpu::Adapter> find_adapters(Backend backend);

// The built-in rates are native ones. These are WebAssembly's, and this browser's round trip.
[[nodiscard]] route::Rates in_browser(route::Rates rates);

}  // namespace sluice::web
