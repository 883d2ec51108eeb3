#include "base/error.h"
#include "io/arrow_formats.h"

namespace sluice::io {
namespace {

[[noreturn]] void refuse(std::string_view format) {
  fail(ErrorKind::Unsupported, "{} needs the Arrow library, and this build has SLUICE_ARROW=OFF",
       format);
}

}  // namespace

std::unique_ptr<DataFile> open_parquet(const FileStamp& /*file*/) { refuse("Parquet"); }

std::unique_ptr<DataFile> open_ipc(const std::string& /*path*/) { refuse("Arrow IPC"); }

void write_parquet(const RowSource& /*source*/, std::ostream& /*out*/, Codec /*codec*/) {
  refuse("Parquet");
}

void write_ipc(const RowSource& /*source*/, std::ostream& /*out*/) { refuse("Arrow IPC"); }

}  // namespace sluice::io
