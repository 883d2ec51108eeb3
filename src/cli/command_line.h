#pragma once

namespace sluice::cli {

// Returns the exit status, or on success may end the process itself.
int run_command_line(int argc, const char* const* argv);

}  // namespace sluice::cli
