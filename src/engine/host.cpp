#include "engine/host.h"

#include "engine/stored_profile.h"
#include "io/write/output_file.h"

namespace sluice::engine {
namespace {

void write_file(const std::string& path, const Host::Write& write) {
  io::OutputFile file(path);
  write(file.stream());
  file.commit();
}

}  // namespace

Host native_host(Devices::Finder find_adapters) {
  return {.find_adapters = std::move(find_adapters),
          .load_profile = load_profile,
          .write_file = write_file};
}

}  // namespace sluice::engine
