// CSV cannot tell the text 5 from the number, or a row of NULLs from a blank one. So where a plain
// file would be misread, COPY writes the *exact form*: a byte order mark, a quoted first name,
// quotes around all text and nothing else, and no end to the last line unless that is blank. No
// usual writer does all of that, and other programs read it as they would the plain form.
#pragma once

#include <string_view>

namespace sluice::io::csv {

// Every delimiter that a reader might detect is quoted, not only the comma.
[[nodiscard]] bool needs_quotes(std::string_view text);
// For any name but the first, in the exact form.
[[nodiscard]] bool name_needs_quotes(std::string_view name);

// Of a file's first lines, and its last two bytes.
[[nodiscard]] bool is_exact_form(std::string_view head, std::string_view tail);

}  // namespace sluice::io::csv
