// What differs between a native process and a browser.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "exec/dispatch/devices.h"
#include "exec/tables.h"
#include "route/profile.h"
#include "sql/statement.h"

namespace sluice::exec {

struct Call;

// What `Host::open_files` throws until the files have arrived. The statement keeps the pointer,
// waits for it, and binds again.
struct NotArrived {
  std::shared_ptr<Pending> files;
};

struct Host {
  using Notify = std::function<void(std::string_view)>;

  Devices::Finder find_adapters;
  // Each of these two may be empty.
  std::function<std::optional<route::Profile>(const Notify&)> load_profile;
  std::function<route::Rates(route::Rates)> adjust_rates;
  // Files are reached only through the host, so a browser's download holds no code for them.
  std::function<TablePtr(const FileRequest&, Tables&)> open_files;
  bool downloads_files = false;
  // Runs an operator that may use temporary files. Null where there are none.
  Task<bool> (*run_spilling)(const Call&) = nullptr;
  // Whether threads can be started besides the pool's. A browser's device also belongs to one
  // thread, so there the host calls `WarmUps::step_once`.
  bool starts_threads = true;
  // Whether every result holds its estimate and its reasons, as an EXPLAIN's does.
  bool wants_reasons = false;
};

[[nodiscard]] Host native_host(Devices::Finder find_adapters = gpu::find_adapters);

}  // namespace sluice::exec
