// An array of records, or records one after another as in JSON Lines. Each key is a column.
#pragma once

#include <memory>

#include "io/textual/text_file.h"

namespace sluice::io::json {

[[nodiscard]] std::unique_ptr<textual::TextFile> open(textual::Source source,
                                                      const textual::Arguments& arguments,
                                                      const textual::Crew& crew);

// Whether text in any encoding begins as such a file does, and not as a CSV header like `[id],`.
[[nodiscard]] bool looks_like_records(std::string_view bytes);

}  // namespace sluice::io::json
