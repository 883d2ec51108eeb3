// Stands in for NVRTC. The real one compiles every kernel, so its errors are real; the "binary"
// that comes back is the source, which the emulated driver compiles for the host.
//
// A copy of the library whose name ends in a version, as libnvrtc.so.12.6 does, claims that version
// and its targets.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "cache.h"

namespace {

struct Program {
  void* real = nullptr;
  std::string source;
};

template <typename... Args>
int call_real(const char* name, Args... args) {
  static void* const kLibrary = dlopen(REAL_NVRTC, RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<int (*)(Args...)>(dlsym(kLibrary, name))(args...);
}

struct Version {
  int major = 0;
  int minor = 0;
};

std::optional<Version> claimed_version() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&claimed_version), &own);
  constexpr const char* kStem = "libnvrtc.so.";
  const char* const name = std::strstr(own.dli_fname, kStem);
  if (name == nullptr) return std::nullopt;
  Version version;
  char dot = 0;
  std::istringstream(name + std::strlen(kStem)) >> version.major >> dot >> version.minor;
  return version;
}

// Of a few cards. CUDA 12.8 added sm_120, and 13 dropped those below sm_75.
std::vector<int> targets_of(Version version) {
  if (version.major >= 13) return {75, 80, 90, 120};
  if (version.minor >= 8) return {61, 70, 75, 80, 90, 120};
  return {61, 70, 75, 80, 90};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names.
extern "C" {

int nvrtcVersion(int* major, int* minor) {
  const std::optional<Version> claimed = claimed_version();
  if (!claimed) return call_real(__func__, major, minor);
  *major = claimed->major;
  *minor = claimed->minor;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  const std::optional<Version> claimed = claimed_version();
  if (!claimed) return call_real(__func__, count);
  *count = static_cast<int>(targets_of(*claimed).size());
  return 0;
}

int nvrtcGetSupportedArchs(int* targets) {
  const std::optional<Version> claimed = claimed_version();
  if (!claimed) return call_real(__func__, targets);
  std::ranges::copy(targets_of(*claimed), targets);
  return 0;
}

int nvrtcCreateProgram(Program** out, const char* source, const char* name, int header_count,
                       const char* const* headers, const char* const* header_names) {
  *out = new Program{.source = source};
  return call_real(__func__, &(*out)->real, source, name, header_count, headers, header_names);
}

int nvrtcDestroyProgram(Program** program) {
  const int status = call_real(__func__, &(*program)->real);
  delete *program;
  return status;
}

int nvrtcCompileProgram(Program* program, int count, const char* const* options) {
  if (const std::optional<Version> claimed = claimed_version()) {
    constexpr int kInvalidOption = 5;
    const auto is_asked_for = [&](int target) {
      return options[0] == "--gpu-architecture=sm_" + std::to_string(target);
    };
    return std::ranges::any_of(targets_of(*claimed), is_asked_for) ? 0 : kInvalidOption;
  }
  std::vector<const char*> all(options, options + count);
  all.push_back("--Ofast-compile=max");  // Its machine code is never run.
  std::string inputs = NVRTC_NAME + program->source;
  for (const char* const option : all) inputs += option;
  const auto compile = [&] {
    return call_real("nvrtcCompileProgram", program->real, count + 1, all.data());
  };
  if (std::getenv("SLUICE_EMULATOR_UNCACHED") != nullptr) return compile();
  int status = 0;
  emulator::cached(inputs, [&](const std::filesystem::path& accepted) {
    status = compile();
    return status == 0 && std::ofstream(accepted);
  });
  return status;
}

int nvrtcGetProgramLogSize(Program* program, size_t* size) {
  return call_real(__func__, program->real, size);
}

int nvrtcGetProgramLog(Program* program, char* log) {
  return call_real(__func__, program->real, log);
}

int nvrtcGetCUBINSize(Program* program, size_t* size) {
  *size = program->source.size() + 1;
  return 0;
}

int nvrtcGetCUBIN(Program* program, char* binary) {
  std::memcpy(binary, program->source.c_str(), program->source.size() + 1);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
