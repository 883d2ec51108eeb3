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

// wgpu-native 27 calls a full or a lost device a validation error. Only the message tells.
void note_error(const WGPUDevice* /*device*/, WGPUErrorType type, WGPUStringView message,
                void* lost, void*) {
  std::string text = text_of(message);
  if (text.find("Not enough memory left") != std::string::npos) type = WGPUErrorType_OutOfMemory;
  if (lost != nullptr && text.find("device is lost") != std::string::npos)
    *static_cast<LostFlag*>(lost) = true;
  if (!failure) failure = {type, std::move(text)};
}

void note_loss(const WGPUDevice* /*device*/, WGPUDeviceLostReason /*reason*/,
               WGPUStringView message, void* lost, void*) {
  *static_cast<LostFlag*>(lost) = true;
  if (!failure) failure = {WGPUErrorType_Unknown, "the device was lost: " + text_of(message)};
}

void check(const char* doing) {
  if (const auto first = std::exchange(failure, {}))
    fail(ErrorKind::Backend, "WebGPU failed while {}: {}", doing, first->message);
}

void forget_failure() { failure.reset(); }

bool ran_out_of_memory() {
  if (!failure || failure->type != WGPUErrorType_OutOfMemory) return false;
  failure.reset();
  return true;
}

}  // namespace sluice::gpu::webgpu
