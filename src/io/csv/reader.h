#pragma once

#include <memory>

#include "io/bytes.h"
#include "io/data_file.h"
#include "io/textual/chunks.h"
#include "io/textual/options.h"

namespace sluice::io::csv {

[[nodiscard]] std::unique_ptr<DataFile> open(Bytes bytes, const textual::Arguments& arguments,
                                             const textual::Crew& crew);

}  // namespace sluice::io::csv
