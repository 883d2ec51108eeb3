#include "gpu/cuda/compiler.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <tuple>

#include "base/error.h"

namespace sluice::gpu::cuda {
namespace {

constexpr const char* kNvrtcVariable = "SLUICE_NVRTC_LIBRARY";

// Kept to the end of the process, since a kernel may be compiling then.
const Compiler& load_compiler(const std::string& file) {
  static std::mutex mutex;
  static auto& loaded = *new std::map<std::string, Compiler>;
  const std::scoped_lock lock(mutex);
  if (const auto found = loaded.find(file); found != loaded.end()) return found->second;
  const SharedLibrary library("NVRTC, the CUDA run-time compiler,", kNvrtcVariable,
                              std::vector{file});
  return loaded.emplace(file, Compiler{library}).first->second;
}

// Empty if there is none.
std::string mismatch_of(const Compiler& compiler, int capability, int driver_version) {
  int major = 0;
  int minor = 0;
  int count = 0;
  compiler.version(&major, &minor);
  compiler.count_targets(&count);
  std::vector<int> targets(static_cast<size_t>(count));
  compiler.list_targets(targets.data());
  // A driver loads machine code from any NVRTC of its own major version, or of an earlier one.
  if (major > driver_version / 1000) {
    return fmt::format("the driver is for CUDA {}.{} and cannot load code from NVRTC {}.{}",
                       driver_version / 1000, driver_version % 1000 / 10, major, minor);
  }
  if (std::ranges::find(targets, capability) != targets.end()) return "";
  const bool is_too_new = !targets.empty() && capability < std::ranges::min(targets);
  return fmt::format("NVRTC {}.{} is too {} for this card, which is sm_{}", major, minor,
                     is_too_new ? "new" : "old", capability);
}

}  // namespace

std::vector<std::string> Compiler::files() {
  return SharedLibrary::files(
      kNvrtcVariable,
      {"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so",
       "/usr/local/cuda-13/lib64/libnvrtc.so.13", "/usr/local/cuda-12/lib64/libnvrtc.so.12"});
}

// A fused multiply-add would round differently from the other back ends.
std::array<std::string, 3> Compiler::options(int capability) {
  return {"--gpu-architecture=sm_" + std::to_string(capability), "--fmad=false", "-w"};
}

const Compiler& Compiler::suiting(const std::vector<std::string>& files, int capability,
                                  int driver_version) {
  std::vector<std::string> mismatches;
  std::string absence;
  for (const std::string& file : files) {
    try {
      const Compiler& compiler = load_compiler(file);
      std::string mismatch = mismatch_of(compiler, capability, driver_version);
      if (mismatch.empty()) return compiler;
      if (std::ranges::find(mismatches, mismatch) == mismatches.end())
        mismatches.push_back(std::move(mismatch));
    } catch (const Error& error) {
      if (absence.empty()) absence = error.what();
    }
  }
  if (mismatches.empty()) fail(ErrorKind::Backend, "{}", absence);
  fail(ErrorKind::Backend, "{}; {} can name another NVRTC",
       fmt::to_string(fmt::join(mismatches, ", and ")), kNvrtcVariable);
}

std::string Compiler::compile(const std::string& source, int capability) const {
  Handle program = nullptr;
  if (create(&program, source.c_str(), "sluice_kernel.cu", 0, nullptr, nullptr) != 0) {
    fail(ErrorKind::Backend, "NVRTC could not start compiling");
  }
  const auto chosen = options(capability);
  const auto texts = std::apply([](auto&... each) { return std::array{each.c_str()...}; }, chosen);
  const bool built = build(program, texts.size(), texts.data()) == 0;
  size_t size = 0;
  (built ? binary_size : log_size)(program, &size);
  std::string output(size, 0);
  (built ? binary : log)(program, output.data());
  destroy(&program);
  if (!built) fail(ErrorKind::Backend, "NVRTC could not compile a kernel: {}", output.c_str());
  return output;
}

}  // namespace sluice::gpu::cuda
