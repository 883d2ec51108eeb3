// Arrow's extension types are read as they are stored, except where that would mislead.
#pragma once

#include <string_view>

namespace sluice::io {

// In a field's metadata.
inline constexpr std::string_view kExtensionKey = "ARROW:extension:name";

// On a dictionary of text, this makes it an ENUM. The value has a NUL after each label.
inline constexpr std::string_view kEnumLabelsKey = "sluice:labels";

// Any byte but 0 is true.
inline constexpr std::string_view kByteBoolean = "arrow.bool8";

// A count of months, weeks or the like since 1970, which is refused under the second name.
inline constexpr std::string_view kPandasPeriod = "pandas.period";
inline constexpr std::string_view kPandasPeriodName =
    "pandas Period (convert it with .dt.to_timestamp())";

}  // namespace sluice::io
