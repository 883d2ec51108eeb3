#pragma once

#include <memory>

#include "io/data_file.h"
#include "io/files/stamp.h"
#include "io/remote/file.h"

namespace sluice::io {

// `a.csv.gz` is `a.csv`.
[[nodiscard]] std::string unpacked_name(std::string name);

// Adds what opening a remote file will read.
void fetch_to_open(const FileStamp& file, const FileRequest& request, remote::Fetch& fetch);

// Opens one of the request's files with the reader that its format or extension calls for.
[[nodiscard]] std::unique_ptr<DataFile> open_file(const FileStamp& file, const FileRequest& request,
                                                  Workers& workers, Meter& meter);

}  // namespace sluice::io
