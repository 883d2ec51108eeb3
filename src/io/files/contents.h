#pragma once

#include "io/files/stamp.h"
#include "io/textual/source.h"

namespace sluice::io {

// As large as the stamp says. A large local file is read as needed, and any other at once.
[[nodiscard]] textual::Source open_contents(const FileStamp& stamp);

}  // namespace sluice::io
