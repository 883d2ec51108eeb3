// A URL may hold secrets in two places: a password before its host, and a signature in its query.
#pragma once

#include <string>
#include <string_view>

namespace sluice {

// Whether it starts with http://, https:// or s3://.
[[nodiscard]] bool is_url(std::string_view path);

// As messages and plans name it: without a user or a query. Any other path stays as it is.
[[nodiscard]] std::string without_secrets(std::string_view path);

// Stars take the place of those parts in each URL of a text, which keeps its length.
[[nodiscard]] std::string with_secrets_hidden(std::string_view text);

}  // namespace sluice
