#include "gpu/webgpu/webgpu.h"

namespace sluice::gpu::webgpu {

Limits with_untold_limits(Limits limits, Adapter::Kind kind) {
  const bool discrete = kind == Adapter::Kind::Discrete;
  limits.memory_bytes = u64{discrete ? 16U : 4U} << 30;
  limits.compute_units = discrete ? 1024 : 256;
  // One row group each, because older lavapipe silently ends a thread's loops after 65,535 turns.
  if (kind == Adapter::Kind::Software) limits.compute_units = limits.workgroups;
  return limits;
}

}  // namespace sluice::gpu::webgpu
