// From the Arrow C++ library's statuses, schemas and batches to Sluice's.
#pragma once

#include <arrow/record_batch.h>
#include <arrow/result.h>

#include <functional>
#include <memory>

#include "table/table.h"

namespace sluice::io {

void check(const arrow::Status& status);

template <typename T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

[[nodiscard]] Schema schema_of(const arrow::Schema& schema);

// `next` gives null after the last batch.
[[nodiscard]] std::vector<Segment> import_batches(
    const arrow::Schema& schema, const std::function<std::shared_ptr<arrow::RecordBatch>()>& next,
    Workers& workers);

}  // namespace sluice::io
