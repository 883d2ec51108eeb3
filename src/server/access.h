// Who may ask the server. Any page that a user visits can send requests to loopback, and a name
// that it owns can be pointed there, so the token is not the only check.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sluice::server {

struct Access {
  std::string address = "127.0.0.1";  // That it listens on.
  std::vector<std::string> origins;   // Of other pages that may call it.
  std::string token;

  [[nodiscard]] bool is_local() const;
  // Each takes the header of its name.
  [[nodiscard]] bool allows_host(std::string_view host) const;
  [[nodiscard]] bool allows_origin(std::string_view origin, std::string_view host) const;
  [[nodiscard]] bool allows_authorization(std::string_view authorization) const;
};

[[nodiscard]] std::string random_token();
// As a browser would send it. Throws unless it is an HTTP origin, with no path or wildcard.
[[nodiscard]] std::string parse_origin(std::string_view url);

}  // namespace sluice::server
