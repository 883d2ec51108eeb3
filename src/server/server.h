// Serves a connection's tables over HTTP, to Mosaic and to the dashboard.
#pragma once

#include <filesystem>

#include "server/access.h"
#include "server/service.h"

namespace sluice::server {

struct Settings {
  Access access;
  int port = 3000;  // With 0, any free one.
  RequestLimits limits;
  std::filesystem::path pages;  // The dashboard's folder, which may be absent.
};

// Runs until the process ends. `on_listening` is given the port.
void serve(Connection& connection, const Settings& settings,
           const std::function<void(int)>& on_listening);

}  // namespace sluice::server
