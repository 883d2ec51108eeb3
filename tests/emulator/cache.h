// Compiling takes most of a test's time, so what was built is kept in the user's cache folder.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace emulator {

// The file that was made from these inputs. If there is none, `make` writes it at the path that it
// is given. If that returns false, nothing is kept and the result is empty.
std::filesystem::path cached(std::string_view inputs,
                             const std::function<bool(const std::filesystem::path&)>& make);

}  // namespace emulator
