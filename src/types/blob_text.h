// BLOBs and UUIDs as text and back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice {

// A byte that is not plain ASCII is written as \xAB.
void append_blob(std::string& out, std::string_view bytes);
[[nodiscard]] std::optional<std::string> parse_blob(std::string_view text);

// Two digits for each byte.
[[nodiscard]] std::optional<std::string> parse_hex(std::string_view digits);

// In its usual spelling, from 16 bytes, and from 32 digits with any hyphens, perhaps in braces.
[[nodiscard]] std::string uuid_of_bytes(std::string_view bytes);
[[nodiscard]] std::optional<std::string> parse_uuid(std::string_view text);

}  // namespace sluice
