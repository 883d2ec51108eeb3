#include "exec/dispatch/host.h"

#include "exec/dispatch/stored_profile.h"
#include "exec/spill/spill.h"

namespace sluice::exec {
namespace {

TablePtr open_files(const FileRequest& request, Tables& tables) {
  return tables.open_files(request);
}

}  // namespace

Host native_host(Devices::Finder find_adapters) {
  return {.find_adapters = std::move(find_adapters),
          .load_profile = load_profile,
          .open_files = open_files,
          .run_spilling = spill::run};
}

}  // namespace sluice::exec
