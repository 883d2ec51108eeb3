#include "io/files/open.h"

#include "base/error.h"
#include "base/word_list.h"
#include "io/arrow_formats.h"
#include "io/files/contents.h"
#include "io/files/decompress.h"
#include "io/open_text.h"
#include "table/catalog.h"

namespace sluice::io {
namespace {

// That of `a.csv.gz` is `csv`.
std::string extension_of(const std::string& path) {
  const std::string name = fold_name(unpacked_name(path.substr(path.rfind('/') + 1)));
  const size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

FileFormat format_of(const std::string& path, const std::string& extension) {
  if (WordList{"csv tsv"}.contains(extension)) return FileFormat::Csv;
  if (WordList{"json jsonl ndjson"}.contains(extension)) return FileFormat::Json;
  if (WordList{"parquet pq"}.contains(extension)) return FileFormat::Parquet;
  // Standard input and a shell's <(command) have no name to go by.
  if (extension == "txt" || (extension.empty() && path.starts_with("/dev/")))
    return FileFormat::ByExtension;
  fail(ErrorKind::File,
       "the extension names no known format; use read_csv, read_json or read_parquet");
}

}  // namespace

std::string unpacked_name(std::string name) {
  for (const std::string_view packed : {".gz", ".zst", ".zstd"}) {
    if (fold_name(name).ends_with(packed)) name.resize(name.size() - packed.size());
  }
  return name;
}

std::unique_ptr<DataFile> open_file(const FileStamp& file, const FileRequest& request,
                                    Workers& workers, Meter& meter) {
  FileRequest own{request.format, {}, request.options};
  if (own.format == FileFormat::ByExtension) {
    const std::string extension = extension_of(file.path);
    if (WordList{"arrow arrows feather ipc"}.contains(extension)) return open_ipc(file.path);
    own.format = format_of(file.path, extension);
  }
  if (own.format != FileFormat::Parquet)
    return open_text(decompress_file(read_contents(file.path), workers), own, workers, meter);
  if (!own.options.empty())
    fail(ErrorKind::Unsupported, "read_parquet has no option \"{}\"", own.options.begin()->first);
  return open_parquet(file.path);
}

}  // namespace sluice::io
