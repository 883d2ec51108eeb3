// In place of the Arrow library, for a build without it.
#include "base/error.h"
#include "io/arrow/library.h"
#include "io/write/plain_parquet.h"

namespace sluice::io {
namespace {

template <typename Value, typename... Ignored>
Value refuse_ipc(Ignored... /*arguments*/) {
  fail(ErrorKind::Unsupported,
       "Arrow IPC needs the Arrow library, and this build has SLUICE_ARROW=OFF");
}

}  // namespace

const ArrowLibrary& arrow_library() {
  static const ArrowLibrary kLibrary{
      .open_ipc = refuse_ipc, .write_parquet = write_plain_parquet, .write_ipc = refuse_ipc};
  return kLibrary;
}

}  // namespace sluice::io
