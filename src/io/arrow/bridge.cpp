#include "io/arrow/bridge.h"

#include <arrow/c/bridge.h>

#include "base/error.h"
#include "io/c_data/format.h"
#include "io/c_data/import.h"

namespace sluice::io {
namespace {

Owned<ArrowSchema> exported(const arrow::Schema& schema) {
  Owned<ArrowSchema> result;
  check(arrow::ExportSchema(schema, result.get()));
  return result;
}

}  // namespace

void check(const arrow::Status& status) {
  if (status.ok()) return;
  fail(status.IsNotImplemented() ? ErrorKind::Unsupported : ErrorKind::File, "{}",
       status.message());
}

Schema schema_of(const arrow::Schema& schema) { return schema_of(*exported(schema)); }

std::vector<Segment> import_batches(
    const arrow::Schema& schema, const std::function<std::shared_ptr<arrow::RecordBatch>()>& next,
    Workers& workers) {
  const auto next_exported = [&next] {
    Owned<ArrowArray> result;
    if (const auto batch = next()) check(arrow::ExportRecordBatch(*batch, result.get()));
    return result;
  };
  return import_batches(*exported(schema), next_exported, workers);
}

}  // namespace sluice::io
