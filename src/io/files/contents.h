#pragma once

#include "base/workers.h"
#include "io/files/stamp.h"
#include "io/textual/source.h"

namespace sluice::io {

// As large as the stamp says. A large local file is read as needed, and any other at once.
[[nodiscard]] textual::Source open_contents(const FileStamp& stamp);

// Of gzip or Zstandard. Text is read more than once, so a long one goes to a temporary file.
[[nodiscard]] textual::Source unpacked(const textual::Source& packed, const Workers& workers);

}  // namespace sluice::io
