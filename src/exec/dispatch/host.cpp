#include "exec/dispatch/host.h"

#include "exec/dispatch/stored_profile.h"
#include "io/write/output_file.h"
#include "io/write/text_formats.h"

namespace sluice::exec {
namespace {

TablePtr open_files(const FileRequest& request, Tables& tables) {
  return tables.open_files(request);
}

void write_file(const sql::CopyTo& copy, const std::shared_ptr<const io::Rows>& rows,
                Workers& workers) {
  io::OutputFile file(copy.path);
  if (copy.format == Format::Csv) {
    io::write_csv_file(*rows, file.stream());
  } else if (copy.format == Format::Json) {
    io::write_json_file(*rows, file.stream(), copy.in_lines);
  } else {
    io::write_rows(rows, copy.format, file.stream());
  }
  workers.throw_if_cancelled();
  file.commit();
}

}  // namespace

Host native_host(Devices::Finder find_adapters) {
  return {.find_adapters = std::move(find_adapters),
          .load_profile = load_profile,
          .open_files = open_files,
          .write_file = write_file};
}

}  // namespace sluice::exec
