// NVRTC. A machine may have several, and each suits only some cards and drivers.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "gpu/cuda/driver.h"

namespace sluice::gpu::cuda {

struct Compiler {
  // The first of the files that is installed and suits both. The capability is such as 90, and the
  // driver's version such as 12040. Throws `ErrorKind::Backend`, saying what is wrong with each, if
  // none does.
  [[nodiscard]] static const Compiler& suiting(const std::vector<std::string>& files,
                                               int capability, int driver_version);
  // Those to try, by the environment.
  [[nodiscard]] static std::vector<std::string> files();
  [[nodiscard]] static std::array<std::string, 3> options(int capability);

  SharedLibrary library;

  Status (*version)(int*, int*) = library["nvrtcVersion"];
  Status (*count_targets)(int*) = library["nvrtcGetNumSupportedArchs"];
  Status (*list_targets)(int*) = library["nvrtcGetSupportedArchs"];
  Status (*create)(Handle*, const char*, const char*, int, const char* const*,
                   const char* const*) = library["nvrtcCreateProgram"];
  Status (*destroy)(Handle*) = library["nvrtcDestroyProgram"];
  Status (*build)(Handle, int, const char* const*) = library["nvrtcCompileProgram"];
  Status (*log_size)(Handle, size_t*) = library["nvrtcGetProgramLogSize"];
  Status (*log)(Handle, char*) = library["nvrtcGetProgramLog"];
  Status (*binary_size)(Handle, size_t*) = library["nvrtcGetCUBINSize"];
  Status (*binary)(Handle, char*) = library["nvrtcGetCUBIN"];

  // Machine code for a compute capability. Callable from any thread.
  [[nodiscard]] std::string compile(const std::string& source, int capability) const;
};

}  // namespace sluice::gpu::cuda
