#include "gpu/cuda/driver.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace sluice::gpu::cuda {

void Driver::check(Status status, const char* doing) const {
  // After a kernel's fault, every call in its context gives the same error. The context is the
  // whole process's, so resetting it would destroy other libraries' memory.
  constexpr std::array kSticky = {700, 702, 710, 714, 715, 716, 717, 718, 719};
  if (status == 0) return;
  const char* text = nullptr;
  error_string(status, &text);
  const bool is_sticky = std::ranges::find(kSticky, status) != kSticky.end();
  fail(ErrorKind::Backend, "CUDA failed while {}: {} (error {}{})", doing,
       text != nullptr ? text : "unknown error", status,
       is_sticky ? ", which lasts until the process ends" : "");
}

}  // namespace sluice::gpu::cuda
