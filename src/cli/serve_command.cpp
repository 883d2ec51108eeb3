#include "cli/serve_command.h"

#include <cstdlib>
#include <iostream>

#include "base/os/libraries.h"
#include "base/os/process.h"
#include "cli/file_tables.h"
#include "server/server.h"

namespace sluice::cli {
namespace {

namespace fs = std::filesystem;

// Beside the Python module or the program, or among the shared files once that is installed.
fs::path dashboard_folder() {
  std::error_code ignored;
  fs::path own = os::library_of(reinterpret_cast<const void*>(&dashboard_folder));
  if (own.extension() != ".so") own = os::program_path();
  for (const char* const place : {"sluice-dashboard", "../share/sluice-dashboard"}) {
    fs::path folder = own.parent_path() / place;
    if (own.is_absolute() && fs::exists(folder, ignored)) return folder;
  }
  return {};
}

}  // namespace

void run_server(Connection& connection, const Arguments& arguments) {
  const ServeArguments& given = arguments.serve;
  const char* const chosen = std::getenv("SLUICE_TOKEN");
  const bool has_token = chosen != nullptr && *chosen != '\0';
  server::Settings settings{
      .access = {.address = given.host, .token = has_token ? chosen : server::random_token()},
      .port = given.port,
      .limits = {given.seconds, given.request_memory},
      .pages = dashboard_folder()};
  for (const std::string& origin : given.origins)
    settings.access.origins.push_back(server::parse_origin(origin));
  register_files(connection, arguments.files, true);
  server::serve(connection, settings, [&](int port) {
    if (!settings.access.is_local())
      std::cerr << "Other machines can reach this server, and its traffic is not encrypted.\n";
    const bool is_ipv6 = given.host.find(':') != std::string::npos;
    std::cout << fmt::format("http://{}:{}/#token={}\n",
                             is_ipv6 ? "[" + given.host + "]" : given.host, port,
                             has_token ? "$SLUICE_TOKEN" : settings.access.token)
              << std::flush;
  });
}

}  // namespace sluice::cli
