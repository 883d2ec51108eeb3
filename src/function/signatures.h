// What users are told of each function. docs/functions.md is written from this, and the tests
// generate their calls from it.
#pragma once

#include <span>

#include "base/word_list.h"

namespace sluice {

struct Signature {
  WordList names;
  // Each is named after the kind of value that it takes, and ends with ? if it is optional,
  // or with ... if it may repeat.
  std::string_view parameters;
  std::string_view meaning;
};

struct FunctionFamily {
  std::string_view name;
  std::span<const Signature> signatures;
};

[[nodiscard]] std::span<const FunctionFamily> function_families();

}  // namespace sluice
