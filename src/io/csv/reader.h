#pragma once

#include <memory>

#include "io/textual/text_file.h"

namespace sluice::io::csv {

[[nodiscard]] std::unique_ptr<textual::TextFile> open(textual::Source source,
                                                      const textual::Arguments& arguments,
                                                      const textual::Crew& crew);

}  // namespace sluice::io::csv
