// This folder holds the calls that standard C++ lacks, so a port to another system starts here.
// Data files have theirs in `io/files/random_access`, `io/files/stamp` and `io/write/output_file`.
#pragma once

#include <filesystem>
#include <string>

namespace sluice::os {

[[nodiscard]] int process_id();

// Each is empty where the system does not tell.
[[nodiscard]] std::filesystem::path program_path();
[[nodiscard]] std::string processor_name();

// Calls the first before each fork, and then one of the others on each side of it.
void around_forks(void (*before)(), void (*in_parent)(), void (*in_child)());

}  // namespace sluice::os
