#pragma once

#include <span>
#include <vector>

#include "shared_connection.h"

namespace sluice::python {

// With `Stream`, the last result may have only its first rows, and a `Result::Data::rest`.
enum class Keep : std::uint8_t { Last, All, Stream };

struct Outcome {
  std::vector<Result> results;
  bool ends_in_query = false;
};

// As `Connection::sql_all`, but it moves the progress bar, and queries may run on a spare engine.
[[nodiscard]] Outcome run_statements(SharedConnection& shared, std::span<const Statements> requests,
                                     Keep keep);

// For a result that has a rest: its next rows, or nothing after the last.
[[nodiscard]] std::optional<Result> next_rows(SharedConnection& shared, const Result& first);
// All its rows, if `next_rows` has taken none.
[[nodiscard]] Result all_rows(SharedConnection& shared, const Result& first);

}  // namespace sluice::python
