#pragma once

#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice {

enum class Keyword : u8 {
  None,
  Unreserved,  // A name like any other, but quoted in the default name of a column.
  Reserved,    // A name only when quoted, after a dot or after AS.
};

// The word is in lower case.
[[nodiscard]] Keyword classify_word(std::string_view word);

// As it stands in the name of a type or a column: in quotes if it is a keyword, or no plain word.
[[nodiscard]] std::string spelled_name(std::string_view name);

}  // namespace sluice
