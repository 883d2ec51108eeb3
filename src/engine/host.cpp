#include "engine/host.h"

#include "engine/stored_profile.h"
#include "io/write/output_file.h"
#include "io/write/text_formats.h"

namespace sluice::engine {
namespace {

TablePtr open_files(const FileRequest& request, Tables& tables) {
  return tables.open_files(request);
}

void write_file(const sql::CopyTo& copy, const std::shared_ptr<const io::Rows>& rows,
                Workers& workers) {
  io::OutputFile file(copy.path);
  copy.in_lines ? io::write_json_lines(*rows, file.stream())
                : io::write_rows(rows, copy.format, file.stream());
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

}  // namespace sluice::engine
