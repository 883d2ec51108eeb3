#pragma once

#include "logical/plan.h"

namespace sluice::exec {

// Throws if it reads a column that has an unsupported type.
void require_supported(const logical::Scan& scan);

}  // namespace sluice::exec
