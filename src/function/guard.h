#pragma once

#include "base/integers.h"

namespace sluice::shader {

// What keeps a program off a device.
enum class Guard : u8 {
  Precision,   // The device would not give the host's bits.
  Divergence,  // Each row takes a path of its own, as when text is built or parsed.
  Capacity,    // It exceeds a limit of the device, or the memory limit.
};

}  // namespace sluice::shader
