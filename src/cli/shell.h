#pragma once

#include <span>
#include <string>

#include "cli/session.h"

namespace sluice::cli {

// Runs statements from standard input until it ends. An error or Ctrl-C ends only the statement.
// Returns false if one failed and the input is not a terminal, so that a script can tell.
bool run_shell(Session& session, std::span<const std::string> files);

}  // namespace sluice::cli
