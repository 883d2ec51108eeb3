// Stands in for NVRTC. The real one compiles every kernel, so its errors are real; the "binary"
// that comes back is the source, which the emulated driver compiles for the host.
#include <dlfcn.h>

#include <cstring>
#include <fstream>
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

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names.
extern "C" {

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
  std::vector<const char*> all(options, options + count);
  all.push_back("--Ofast-compile=max");  // Its machine code is never run.
  std::string inputs = NVRTC_NAME + program->source;
  for (const char* const option : all) inputs += option;
  int status = 0;
  emulator::cached(inputs, [&](const std::filesystem::path& accepted) {
    status = call_real("nvrtcCompileProgram", program->real, count + 1, all.data());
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
