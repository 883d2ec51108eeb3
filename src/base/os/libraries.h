#pragma once

#include <string>

#include "base/integers.h"

namespace sluice::os {

enum class Binding : u8 { AtOnce, OnFirstCall };

// Each gives null if it fails, and `library_error` then says why.
[[nodiscard]] void* load_library(const std::string& file, Binding binding);
[[nodiscard]] void* find_symbol(void* library, const char* name);
[[nodiscard]] std::string library_error();

// The loaded file that holds this address.
[[nodiscard]] std::string library_of(const void* address);

}  // namespace sluice::os
