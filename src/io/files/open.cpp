#include "io/files/open.h"

#include <algorithm>
#include <initializer_list>

#include "base/error.h"
#include "io/arrow_formats.h"
#include "io/csv/reader.h"
#include "io/files/contents.h"
#include "table/catalog.h"

namespace sluice::io {
namespace {

bool has_extension(const std::string& path, std::initializer_list<std::string_view> extensions) {
  const std::string folded = fold_name(path);
  return std::ranges::any_of(extensions,
                             [&](std::string_view end) { return folded.ends_with(end); });
}

}  // namespace

std::unique_ptr<DataFile> open_file(const FileStamp& file, const FileRequest& request,
                                    Workers& workers, Meter& meter) {
  const auto named = [&](std::initializer_list<std::string_view> extensions) {
    return request.format == FileFormat::ByExtension && has_extension(file.path, extensions);
  };
  if (request.format == FileFormat::Csv || named({".csv", ".tsv", ".txt"})) {
    const csv::Options options = csv::parse_options(request.options);
    return csv::open(read_contents(file.path), options, workers, meter);
  }
  if (!request.options.empty()) {
    fail(ErrorKind::Unsupported, "read_parquet has no option \"{}\"",
         request.options.begin()->first);
  }
  if (request.format == FileFormat::Parquet || named({".parquet", ".pq"})) {
    return open_parquet(file.path);
  }
  if (named({".arrow", ".arrows", ".feather", ".ipc"})) return open_ipc(file.path);
  if (named({".gz", ".zst"})) fail(ErrorKind::Unsupported, "compressed files are not supported");
  if (named({".json", ".jsonl", ".ndjson"})) fail(ErrorKind::Unsupported, "JSON is not supported");
  fail(ErrorKind::File, "the extension names no known format; use read_csv or read_parquet");
}

}  // namespace sluice::io
