#pragma once

#include <optional>
#include <string>

#include "base/integers.h"

namespace sluice {

// The bytes of physical memory, or fewer in a container. In a browser there is no such bound: an
// allocation fails when the heap cannot grow.
[[nodiscard]] u64 machine_memory();

// The least memory limit of the process's control group and those above it, in version 1 or 2.
// `root` goes before the paths of /proc and /sys.
[[nodiscard]] std::optional<u64> container_memory(const std::string& root = "");

}  // namespace sluice
