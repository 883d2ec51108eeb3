#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/catalog.h"

namespace sluice::cli {

struct Completion {
  std::string_view typed;          // The start of a name, up to the cursor.
  std::vector<std::string> names;  // Those that start so, sorted, and quoted where they must be.
  std::string replacement;         // For `typed`: as much as all of them share.
};

// Offers tables where only one can stand. Elsewhere it offers the columns of the tables that
// `text` names, or of all if it names none, and failing those, functions. Inside a string it offers
// nothing.
[[nodiscard]] Completion complete_name(std::string_view text, size_t cursor,
                                       const Catalog& catalog);

}  // namespace sluice::cli
