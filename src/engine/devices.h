#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gpu/gpu.h"
#include "io/io.h"
#include "sluice/sluice.h"

namespace sluice::engine {

[[nodiscard]] std::string_view name_of(Backend backend);

// A connection's GPU. It is opened on first use, because starting a driver takes a while.
class Devices {
 public:
  explicit Devices(std::optional<u64> memory_limit) : memory_limit_(memory_limit) {}

  // Throws `ErrorKind::Backend`, saying why, if that back end has no device.
  [[nodiscard]] gpu::Gpu& open(Backend backend);
  // Drops a device that has failed, with all that it held. The next query opens it afresh.
  void reset() { cuda_.reset(); }
  void trim();

  // One row for each back end.
  [[nodiscard]] io::Rows describe(unsigned threads);

 private:
  std::optional<u64> memory_limit_;
  std::unique_ptr<gpu::Gpu> cuda_;
  std::string cuda_missing_;
};

}  // namespace sluice::engine
