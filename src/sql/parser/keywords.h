#pragma once

#include <string_view>

#include "base/integers.h"

namespace sluice::sql {

enum class Keyword : u8 {
  None,
  Unreserved,  // A name like any other, but quoted in the default name of a column.
  Reserved,    // A name only when quoted, after a dot or after AS.
};

// The word is in lower case.
[[nodiscard]] Keyword classify_word(std::string_view word);

}  // namespace sluice::sql
