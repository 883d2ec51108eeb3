// A column's type rests on its own values, in all the files. Other columns can only raise a doubt,
// or tell the day from the month in dates that are spelled as theirs are.
#pragma once

#include <span>
#include <vector>

#include "io/textual/nesting.h"
#include "io/textual/reading.h"

namespace sluice::io::textual {

struct InspectedColumn {
  std::string name;
  Evidence evidence;
  std::optional<Type> declared;
  Nesting nesting;  // Of JSON. Its own evidence is that above.
};

// `function` is the one that takes the options which settle a doubt.
[[nodiscard]] std::vector<Reading> infer(std::span<const InspectedColumn> columns,
                                         const Spelling& spelling, std::string_view function);

}  // namespace sluice::io::textual
