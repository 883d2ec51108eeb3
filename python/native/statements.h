#pragma once

#include <span>
#include <vector>

#include "shared_connection.h"

namespace sluice::python {

enum class Keep : std::uint8_t { Last, All };

struct Outcome {
  std::vector<Result> results;
  bool ends_in_query = false;
};

// As `Connection::sql_all`, but it moves the progress bar, and queries may run on a spare engine.
[[nodiscard]] Outcome run_statements(SharedConnection& shared, std::span<const Statements> requests,
                                     Keep keep);

}  // namespace sluice::python
