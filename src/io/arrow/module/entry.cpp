#include "io/arrow/library.h"
#include "sluice/error.h"

extern "C" SLUICE_API const sluice::io::ArrowLibrary* sluice_arrow_library() {
  return &sluice::io::arrow_library();
}
