// What differs between a native process and a browser.
#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>

#include "engine/devices.h"
#include "route/profile.h"

namespace sluice::engine {

// What `Host::open_files` throws until the files have arrived. The statement keeps the pointer,
// waits for it, and binds again.
struct NotArrived {
  std::shared_ptr<Pending> files;
};

struct Host {
  using Notify = std::function<void(std::string_view)>;
  using Write = std::function<void(std::ostream&)>;

  Devices::Finder find_adapters;
  // Each of these three may be empty.
  std::function<std::optional<route::Profile>(const Notify&)> load_profile;
  std::function<route::Rates(route::Rates)> adjust_rates;
  std::function<TablePtr(const FileRequest&)> open_files;  // In place of the file system.
  // A browser's device belongs to one thread, so there the host calls `WarmUps::step_once`.
  bool has_warm_up_thread = true;
  // Whether every result holds its estimate and its reasons, as an EXPLAIN's does.
  bool wants_reasons = false;
  // Replaces a file with what is written, unless that throws. Empty without a file system.
  std::function<void(const std::string& path, const Write&)> write_file;
};

[[nodiscard]] Host native_host(Devices::Finder find_adapters = gpu::find_adapters);

}  // namespace sluice::engine
