// Data in memory that a statement reads as it would a file: only the columns that it uses, a part
// at a time, so a LIMIT ends the work early and no encoded copy of the whole is made.
#pragma once

#include <functional>

#include "io/c_data/owned.h"
#include "io/io.h"

namespace sluice::python {

// An Arrow stream, read to its end. Its memory stays the producer's.
struct ArrowBatches {
  io::Owned<ArrowSchema> schema;
  std::vector<io::Owned<ArrowArray>> batches;

  // Takes the stream over, and releases it.
  explicit ArrowBatches(ArrowArrayStream& stream);
};

// Gives just these columns, in this order. Called on the statement's thread.
using FetchColumns = std::function<ArrowBatches(std::span<const size_t>)>;

[[nodiscard]] TablePtr lend_arrow(std::string name, ArrowBatches all);
// For data whose columns take time to become Arrow's.
[[nodiscard]] TablePtr lend_columns(std::string name, Schema schema, u64 rows, FetchColumns fetch);
[[nodiscard]] TablePtr lend_rows(std::string name, std::shared_ptr<const io::Rows> rows);

}  // namespace sluice::python
