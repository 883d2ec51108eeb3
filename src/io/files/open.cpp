#include "io/files/open.h"

#include "base/error.h"
#include "base/word_list.h"
#include "io/arrow_formats.h"
#include "io/files/contents.h"
#include "io/files/decompress.h"
#include "io/open_text.h"
#include "io/remote/file.h"
#include "storage/catalog.h"

namespace sluice::io {
namespace {

// That of `a.csv.gz` is `csv`.
std::string extension_of(const std::string& path) {
  const std::string name = fold_name(unpacked_name(path.substr(path.rfind('/') + 1)));
  const size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

bool is_ipc(const FileStamp& file, const FileRequest& request) {
  return request.format == FileFormat::ByExtension &&
         WordList{"arrow arrows feather ipc"}.contains(extension_of(file.path));
}

FileFormat format_of(const std::string& path, const FileRequest& request) {
  if (request.format != FileFormat::ByExtension) return request.format;
  const std::string extension = extension_of(path);
  if (WordList{"csv tsv"}.contains(extension)) return FileFormat::Csv;
  if (WordList{"json jsonl ndjson"}.contains(extension)) return FileFormat::Json;
  if (WordList{"parquet pq"}.contains(extension)) return FileFormat::Parquet;
  // Standard input and a shell's <(command) have no name to go by.
  if (extension == "txt" || (extension.empty() && path.starts_with("/dev/")))
    return FileFormat::ByExtension;
  fail(ErrorKind::File,
       "the extension names no known format; use read_csv, read_json or read_parquet");
}

// A log may be appended to meanwhile. Its rows are then those that were whole when it was found.
std::unique_ptr<DataFile> open_growing_text(const FileStamp& stamp, const FileRequest& request,
                                            Workers& workers, Meter& meter) {
  textual::Source source = open_contents(stamp);
  if (is_compressed(source.read(0, 4).text))
    return open_text(unpacked(source, workers), request, workers, meter);
  if (stamp.remote) return open_text(source, request, workers, meter);
  const auto is_within_a_line = [&] {
    return stamp.size != 0 && stamp_of(stamp.path) != stamp &&
           source.read(source.size() - 1, 1).text.find_first_of("\r\n") != 0;
  };
  std::unique_ptr<textual::TextFile> file;
  try {
    file = open_text(source, request, workers, meter);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::File || !is_within_a_line()) throw;
  }
  if (!file || is_within_a_line()) {
    source.cut(source.start_of_last_line(source.size(), ""));
    file = open_text(source, request, workers, meter);
  }
  if (stamp_of(stamp.path) != stamp) file->require_intact(workers);
  return file;
}

}  // namespace

std::string unpacked_name(std::string name) {
  for (const std::string_view packed : {".gz", ".zst", ".zstd"}) {
    if (fold_name(name).ends_with(packed)) name.resize(name.size() - packed.size());
  }
  return name;
}

void fetch_to_open(const FileStamp& file, const FileRequest& request, remote::Fetch& fetch) {
  constexpr u64 kUsualFooter = u64{1} << 16;
  if (is_ipc(file, request))
    fail(ErrorKind::Unsupported, "Arrow IPC from a URL is not supported; download it first");
  const bool is_parquet = format_of(file.path, request) == FileFormat::Parquet;
  fetch.add(*file.remote,
            {{is_parquet ? file.size - std::min(file.size, kUsualFooter) : 0, file.size}});
}

std::unique_ptr<DataFile> open_file(const FileStamp& file, const FileRequest& request,
                                    Workers& workers, Meter& meter) {
  if (is_ipc(file, request)) return open_ipc(file.path);
  const FileRequest own{format_of(file.path, request), {}, request.options};
  if (own.format != FileFormat::Parquet) return open_growing_text(file, own, workers, meter);
  if (!own.options.empty())
    fail(ErrorKind::Unsupported, "read_parquet has no option \"{}\"", own.options.begin()->first);
  return open_parquet(file.path, file.remote);
}

}  // namespace sluice::io
