#include "io/arrow/library.h"
#include "io/arrow_formats.h"
#include "io/names.h"

namespace sluice::io {
namespace {

// Other readers refuse a file that repeats a name.
void write_with(ArrowLibrary::Write* write, const std::shared_ptr<const Rows>& rows,
                std::ostream& out, Codec codec) {
  Schema distinct = rows->schema;
  make_names_distinct(distinct);
  std::vector<std::string> names;
  for (const Field& field : distinct) names.push_back(field.name);
  Owned<ArrowArrayStream> stream;
  export_arrow(rows, stream.get());
  write(stream.get(), names, out, codec);
}

}  // namespace

void write_parquet(const std::shared_ptr<const Rows>& rows, std::ostream& out, Codec codec) {
  write_with(arrow_library().write_parquet, rows, out, codec);
}

void write_ipc(const std::shared_ptr<const Rows>& rows, std::ostream& out) {
  write_with(arrow_library().write_ipc, rows, out, Codec::None);
}

}  // namespace sluice::io
