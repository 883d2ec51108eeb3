#pragma once

#include "io/files/stamp.h"
#include "io/textual/source.h"

namespace sluice::io {

// As large as the stamp says. A small file or a pipe is read at once, and a large one as needed.
[[nodiscard]] textual::Source open_contents(const FileStamp& stamp);

}  // namespace sluice::io
