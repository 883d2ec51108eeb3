#include "io/arrow/library/functions.h"

namespace sluice::io {

const ArrowLibrary& arrow_library() {
  static constexpr ArrowLibrary kLibrary = {library::decompress, library::open_ipc,
                                            library::write_parquet, library::write_ipc};
  return kLibrary;
}

}  // namespace sluice::io
