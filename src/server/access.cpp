#include "server/access.h"

#include <arpa/inet.h>

#include <algorithm>
#include <random>
#include <regex>

#include "base/error.h"
#include "storage/catalog.h"

namespace sluice::server {
namespace {

// Without its port, or the brackets of IPv6.
std::string host_name(std::string_view host) {
  if (host.starts_with('[')) return fold_name(host.substr(1, host.find(']') - 1));
  return fold_name(host.substr(0, host.find(':')));
}

bool is_loopback(const std::string& name) {
  in_addr address{};
  if (inet_pton(AF_INET, name.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return name == "localhost" || name == "::1";
}

bool is_ip_address(const std::string& name) {
  in6_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

}  // namespace

bool Access::is_local() const { return is_loopback(fold_name(address)); }

// Any port will do, since a tunnel changes it.
bool Access::allows_host(std::string_view host) const {
  const std::string name = host_name(host);
  const auto has_name = [&name](std::string_view origin) {
    return host_name(origin.substr(origin.find("//") + 2)) == name;
  };
  return is_loopback(name) || std::ranges::any_of(origins, has_name) ||
         (!is_local() && (name == fold_name(address) || is_ip_address(name)));
}

bool Access::allows_origin(std::string_view origin, std::string_view host) const {
  return origin == "http://" + std::string(host) || std::ranges::count(origins, origin) != 0;
}

// It takes as long wherever the first wrong character is.
bool Access::allows_authorization(std::string_view authorization) const {
  constexpr std::string_view kScheme = "bearer ";
  if (authorization.size() != kScheme.size() + token.size() ||
      fold_name(authorization.substr(0, kScheme.size())) != kScheme)
    return false;
  int differences = 0;
  for (size_t at = 0; at < token.size(); ++at)
    differences |= token[at] ^ authorization[kScheme.size() + at];
  return differences == 0;
}

std::string random_token() {
  std::random_device random("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::string parse_origin(std::string_view url) {
  const std::regex form(R"(((https?)://([a-z0-9._-]+|\[[0-9a-f:]+\]))(:\d+)?/?)");
  const std::string folded = fold_name(url);
  std::smatch parts;
  if (!std::regex_match(folded, parts, form))
    fail(ErrorKind::Unsupported, "\"{}\" is no origin, such as http://localhost:5173", url);
  const bool is_usual_port = parts[4] == (parts[2] == "http" ? ":80" : ":443");
  return parts.str(1) + (is_usual_port ? "" : parts.str(4));
}

}  // namespace sluice::server
