// Digests of a text's bytes, by RFC 1321 and FIPS 180-4.
#pragma once

#include <array>
#include <string_view>

#include "base/integers.h"

namespace sluice::text {

[[nodiscard]] std::array<u8, 16> md5(std::string_view text);
[[nodiscard]] std::array<u8, 20> sha1(std::string_view text);
[[nodiscard]] std::array<u8, 32> sha256(std::string_view text);

}  // namespace sluice::text
