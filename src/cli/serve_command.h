#pragma once

#include "cli/arguments.h"

namespace sluice::cli {

// Loads the files, and answers requests until a signal ends the process.
void run_server(Connection& connection, const Arguments& arguments);

}  // namespace sluice::cli
