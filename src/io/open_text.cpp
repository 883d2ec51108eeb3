#include "io/open_text.h"

#include "base/error.h"
#include "io/csv/reader.h"
#include "io/json/reader.h"

namespace sluice::io {
namespace {

void refuse_binary(std::string_view bytes) {
  using namespace std::string_view_literals;
  using Mark = std::pair<std::string_view, std::string_view>;
  for (const auto& [mark, reason] : std::initializer_list<Mark>{
           {"PK\x03\x04", "zip files and spreadsheets are not supported; save it as CSV"},
           {"\xd0\xcf\x11\xe0", "spreadsheets are not supported; save it as CSV"},
           {"BZh91AY", "bzip2 is not supported; gzip and zstd are"},
           {"\xfd\x37zXZ", "xz is not supported; gzip and zstd are"},
           {"PAR1\x15", "it is Parquet, which needs read_parquet and a file that is no pipe"},
           {"ARROW1\0"sv, "it is Arrow IPC, which needs a file with the extension .arrow"}}) {
    if (bytes.starts_with(mark)) fail(ErrorKind::Unsupported, "{}", reason);
  }
}

}  // namespace

std::unique_ptr<textual::TextFile> open_text(const textual::Source& source,
                                             const FileRequest& request, Workers& workers,
                                             Meter& meter) {
  const textual::Excerpt head = source.read(0, 1024);
  refuse_binary(head.text);
  const bool is_json = request.format == FileFormat::Json ||
                       (request.format != FileFormat::Csv && json::looks_like_records(head.text));
  return (is_json ? json::open : csv::open)(source, request.options, {workers, meter});
}

}  // namespace sluice::io
