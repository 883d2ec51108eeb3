#include "base/url.h"

#include <algorithm>

namespace sluice {
namespace {

constexpr std::string_view kAfterScheme = "://";

// Places in what follows the scheme.
struct PublicPart {
  size_t begin;
  size_t end;
};

PublicPart public_part(std::string_view rest, bool is_s3) {
  constexpr size_t kNone = std::string_view::npos;
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  size_t begin = authority.rfind('@') + 1;
  // What is no port is a password, with a character that should have been escaped.
  const size_t colon = authority.find(':', begin);
  if (colon != kNone && authority[begin] != '[' &&
      (colon + 1 == authority.size() ||
       authority.find_first_not_of("0123456789", colon + 1) != kNone))
    begin = rest.rfind('@') + 1;
  // In S3 a question mark is a wildcard, unless DuckDB's settings follow it.
  const size_t query = is_s3 ? rest.find("?s3_", begin) : rest.find_first_of("?#", begin);
  return {begin, std::min(query, rest.size())};
}

}  // namespace

bool is_url(std::string_view path) {
  return path.starts_with("https://") || path.starts_with("http://") || path.starts_with("s3://");
}

std::string without_secrets(std::string_view path) {
  const size_t mark = path.find(kAfterScheme);
  if (mark == std::string_view::npos) return std::string(path);
  const std::string_view scheme = path.substr(0, mark + kAfterScheme.size());
  const std::string_view rest = path.substr(scheme.size());
  const auto [begin, end] = public_part(rest, scheme == "s3://");
  return std::string(scheme).append(rest.substr(begin, end - begin));
}

std::string with_secrets_hidden(std::string_view text) {
  std::string hidden(text);
  for (size_t at = 0; (at = text.find(kAfterScheme, at)) != std::string_view::npos;) {
    const bool is_s3 = text.substr(0, at).ends_with("s3");
    at += kAfterScheme.size();
    const std::string_view rest = text.substr(at, text.find_first_of("'\"\n", at) - at);
    const auto [begin, end] = public_part(rest, is_s3);
    for (size_t place = 0; place < rest.size(); ++place) {
      if (place + 1 < begin || place > end) hidden[at + place] = '*';
    }
    at += std::min(end, rest.find_first_of(" /", begin));
  }
  return hidden;
}

}  // namespace sluice
