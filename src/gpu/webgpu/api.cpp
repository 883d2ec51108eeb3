#include "gpu/webgpu/api.h"

#include "base/error.h"

namespace sluice::gpu::webgpu {
namespace {

// Its structures change from one major version to the next.
constexpr u32 kMajorVersion = 27;

struct Failure {
  WGPUErrorType type;
  std::string message;
};
thread_local std::optional<Failure> failure;

}  // namespace

const Api& Api::get() {
  static const Api kApi;
  if (const u32 major = kApi.wgpuGetVersion() >> 24; major != kMajorVersion)
    fail(ErrorKind::Backend, "wgpu-native is version {}, and Sluice needs {}", major,
         kMajorVersion);
  return kApi;
}

std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) return "";
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

void note_error(const WGPUDevice* /*device*/, WGPUErrorType type, WGPUStringView message, void*,
                void*) {
  if (!failure) failure = {type, text_of(message)};
}

void check(const char* doing) {
  if (const auto first = std::exchange(failure, {}))
    fail(ErrorKind::Backend, "WebGPU failed while {}: {}", doing, first->message);
}

bool ran_out_of_memory() {
  if (!failure || failure->type != WGPUErrorType_OutOfMemory) return false;
  failure.reset();
  return true;
}

}  // namespace sluice::gpu::webgpu
