#include "engine/host.h"

#include "engine/stored_profile.h"

namespace sluice::engine {

Host native_host(Devices::Finder find_adapters) {
  return {.find_adapters = std::move(find_adapters), .load_profile = load_profile};
}

}  // namespace sluice::engine
