// Lists, structs and maps as text and back: [1, 2], {'a': 1}, (1, 2) and {a=1}.
#pragma once

#include "types/packed.h"

namespace sluice {

void append_nested(std::string& out, Type type, std::string_view items);

// Packs the text as a value of that type would be, but with each child still as its text.
// False if it is malformed.
[[nodiscard]] bool split_nested(packed::Bytes& out, Type type, std::string_view text);

}  // namespace sluice
