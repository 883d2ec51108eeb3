#pragma once

#include "io/json/scanner.h"
#include "io/textual/reading.h"
#include "types/packed.h"

namespace sluice::io::json {

// Appends the value as one packed item of the reading's type.
void put_value(packed::Bytes& out, const Token& value, const textual::Reading& reading,
               std::string_view column);

}  // namespace sluice::io::json
