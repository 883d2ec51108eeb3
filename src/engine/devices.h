#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gpu/gpu.h"
#include "io/io.h"
#include "sluice/sluice.h"

namespace sluice::engine {

[[nodiscard]] std::string_view name_of(Backend backend);

// A connection's GPUs, one for each API. Each is looked for and opened on first use, because
// starting a driver takes a while.
class Devices {
 public:
  explicit Devices(std::optional<u64> memory_limit) : memory_limit_(memory_limit) {}

  // The API that is likely fastest, of those with a real GPU. Throws `ErrorKind::Backend` if none
  // has.
  [[nodiscard]] Backend preferred();
  // Throws `ErrorKind::Backend`, saying why, if that back end has no device.
  [[nodiscard]] gpu::Gpu& open(Backend backend);
  // Drops the open device after it has failed, with all that it held. The next query opens it
  // afresh.
  void reset();
  void end_statement();

  // One row for each adapter, or for each API that has none.
  [[nodiscard]] io::Rows describe(unsigned threads);

 private:
  struct Api {
    Backend backend;
    std::vector<gpu::Adapter> adapters;  // The first is the one used.
    std::string missing;                 // Why there are none, once that is known.
    std::unique_ptr<gpu::Gpu> gpu;
  };

  static bool has_adapter(Api& api);
  bool has_device(Api& api);

  std::optional<u64> memory_limit_;
  // In order of preference.
  std::array<Api, 3> apis_{{{Backend::Cuda}, {Backend::WebGpu}, {Backend::OpenCl}}};
};

}  // namespace sluice::engine
