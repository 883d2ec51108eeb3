// Where `--backend auto` sends a scan, and why.
#pragma once

#include <optional>
#include <string>

#include "plan/program.h"

namespace sluice::route {

// Why the scan should stay on the CPU, if it should. `kept` says that its table has a name or was
// read before, so that more queries are likely to follow.
[[nodiscard]] std::optional<std::string> reason_to_stay_on_cpu(const plan::Scan& scan, bool kept);

}  // namespace sluice::route
