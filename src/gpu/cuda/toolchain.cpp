#include "gpu/cuda/toolchain.h"

#include <fmt/ranges.h>

#include <cstdlib>

#include "base/os/libraries.h"
#include "gpu/cuda/compiler.h"

namespace sluice::gpu::cuda {
namespace {

std::string stamp_of(const std::string& file) {
  std::error_code absent;
  const auto written = std::filesystem::last_write_time(file, absent).time_since_epoch();
  return fmt::format("{}\n{} {}", file, std::filesystem::file_size(file, absent), written.count());
}

}  // namespace

Toolchain::Toolchain(int capability, int driver_version)
    : files_(Compiler::files()),
      capability_(capability),
      driver_version_(driver_version),
      cache_(fmt::format("CUDA {}\n{}\n{}", driver_version, stamp_of_nvrtc(),
                         fmt::join(Compiler::options(capability), " "))) {}

std::string Toolchain::stamp_of_nvrtc() const {
  // All that decides which is found. Sluice's own file may name folders to search.
  const char* const folders = std::getenv("LD_LIBRARY_PATH");
  const std::string search = fmt::format("sm_{}\n{}\n{}\n{}\n{}", capability_, driver_version_,
                                         fmt::join(files_, ":"), folders != nullptr ? folders : "",
                                         os::library_of(reinterpret_cast<void*>(&Compiler::files)));
  const KernelCache notes("the search for NVRTC");
  const std::optional<std::string> noted = notes.find(search);
  if (noted && *noted == stamp_of(noted->substr(0, noted->rfind('\n')))) return *noted;
  const Compiler& compiler = Compiler::suiting(files_, capability_, driver_version_);
  std::string stamp = stamp_of(os::library_of(reinterpret_cast<void*>(compiler.version)));
  notes.store(search, stamp);
  return stamp;
}

std::string Toolchain::compile(const std::string& source) const {
  std::string binary =
      Compiler::suiting(files_, capability_, driver_version_).compile(source, capability_);
  cache_.store(source, binary);
  return binary;
}

}  // namespace sluice::gpu::cuda
