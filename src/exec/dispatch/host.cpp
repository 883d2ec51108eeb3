#include "exec/dispatch/host.h"

#include "exec/dispatch/stored_profile.h"
#include "io/arrow_formats.h"
#include "io/write/compress.h"
#include "io/write/export_folder.h"
#include "io/write/output_file.h"
#include "io/write/partitions.h"
#include "io/write/text_formats.h"

namespace sluice::exec {
namespace {

TablePtr open_files(const FileRequest& request, Tables& tables) {
  return tables.open_files(request);
}

void write_plain(const sql::CopyTo& copy, const std::shared_ptr<const io::Rows>& rows,
                 std::ostream& out) {
  if (copy.format == Format::Csv) return io::write_csv_file(*rows, out);
  if (copy.format == Format::Json) return io::write_json_file(*rows, out, copy.in_lines);
  io::write_rows(rows, copy.format, out);
}

void write_file(const sql::CopyTo& copy, const std::shared_ptr<const io::Rows>& rows,
                Workers& workers) {
  const io::RowWriter write = [&](const std::shared_ptr<const io::Rows>& own, std::ostream& out) {
    if (copy.format == Format::Parquet) return io::write_parquet(own, out, copy.codec);
    if (copy.codec == io::Codec::None) return write_plain(copy, own, out);
    io::write_compressed(copy.codec, out,
                         [&](std::ostream& plain) { write_plain(copy, own, plain); });
  };
  if (!copy.partition_by.empty())
    return io::write_partitions(
        copy.path, *rows, {copy.partition_by, copy.file_name, copy.may_overwrite}, write, workers);
  io::OutputFile file(copy.path);
  write(rows, file.stream());
  workers.throw_if_cancelled();
  file.commit();
}

std::unique_ptr<io::ExportFolder> begin_export(const std::string& folder) {
  return std::make_unique<io::ExportFolder>(folder);
}

}  // namespace

Host native_host(Devices::Finder find_adapters) {
  return {.find_adapters = std::move(find_adapters),
          .load_profile = load_profile,
          .open_files = open_files,
          .write_file = write_file,
          .begin_export = begin_export,
          .read_export = io::read_export};
}

}  // namespace sluice::exec
