#pragma once

#include "sluice/sluice.h"

namespace sluice::cli {

// Loads each as a table that is named by its stem.
void register_files(Connection& connection, std::span<const std::string> files, bool announce);

}  // namespace sluice::cli
