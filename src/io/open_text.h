#pragma once

#include <memory>

#include "io/bytes.h"
#include "io/data_file.h"
#include "table/file_request.h"

namespace sluice::io {

// CSV or JSON, which is not compressed. Without a format, the first bytes choose.
[[nodiscard]] std::unique_ptr<DataFile> open_text(Bytes bytes, const FileRequest& request,
                                                  Workers& workers, Meter& meter);

}  // namespace sluice::io
