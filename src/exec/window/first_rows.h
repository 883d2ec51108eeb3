#pragma once

#include <optional>

#include "exec/chunk.h"
#include "function/window.h"

namespace sluice::exec::window {

// The rows that may come first in their partition, found without a sort. Nothing unless the keys'
// codes index an array that is short beside the rows.
Task<std::optional<Buffer<u32>>> find_first_rows(const WindowCall& window, const Chunk& chunk,
                                                 Workers& workers);

}  // namespace sluice::exec::window
