#pragma once

#include <memory>

#include "io/textual/text_file.h"
#include "storage/file_request.h"

namespace sluice::io {

// CSV or JSON, which is not compressed. Without a format, the first bytes choose.
[[nodiscard]] std::unique_ptr<textual::TextFile> open_text(const textual::Source& source,
                                                           const FileRequest& request,
                                                           Workers& workers, Meter& meter);

}  // namespace sluice::io
