#pragma once

#include <cstddef>

#include "base/integers.h"

namespace sluice::os {

[[nodiscard]] u64 physical_memory();

// The rest are advice, which a system may ignore.
void prefer_huge_pages(void* memory, size_t bytes);
void trim_heap();
void keep_freed_memory();
void return_freed_memory_at_once();

}  // namespace sluice::os
