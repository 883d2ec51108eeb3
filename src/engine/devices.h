#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "gpu/adapters.h"
#include "gpu/gpu.h"
#include "io/io.h"
#include "sluice/sluice.h"

namespace sluice::engine {

using gpu::name_of;

struct OpenGpu {
  Backend backend;
  const gpu::Adapter& adapter;
  gpu::Gpu gpu;
};

// A connection's GPU: the forced back end's, or the likely fastest real one. It is looked for on
// first use, because starting a driver takes a while. Any thread may look.
class Devices {
 public:
  using Finder = std::function<std::vector<gpu::Adapter>(Backend)>;

  Devices(Backend wanted, std::optional<u64> memory_limit, Finder find_adapters);
  Devices(const Devices&) = delete;
  Devices& operator=(const Devices&) = delete;
  ~Devices();

  // Throws `ErrorKind::Backend`, saying why, if there is none.
  OpenGpu& open();
  // These two never wait.
  [[nodiscard]] OpenGpu* opened() const { return opened_; }
  [[nodiscard]] bool is_absent() const { return absent_; }
  // Drops the device, as after it has failed, with all that it held. It can be opened afresh.
  void close();
  // Closes it, and forgets what was found and what was not, as when adapters have changed.
  void forget();

  // One row for each adapter, or for each API that has none.
  [[nodiscard]] io::Rows describe(unsigned threads);

 private:
  struct Api {
    Backend backend;
    std::vector<gpu::Adapter> adapters;  // The first is the one used.
    std::string missing;                 // Why there are none, once that is known.
  };

  [[nodiscard]] Api& api_of(Backend backend);
  bool has_adapter(Api& api);
  bool try_to_open(Api& api);
  bool open_a_real_gpu();

  Backend wanted_;
  std::optional<u64> memory_limit_;
  Finder find_adapters_;
  std::mutex mutex_;
  std::array<Api, 3> apis_{{{Backend::Cuda}, {Backend::WebGpu}, {Backend::OpenCl}}};
  std::unique_ptr<OpenGpu> gpu_;
  std::atomic<OpenGpu*> opened_ = nullptr;
  std::atomic<bool> absent_ = false;
};

}  // namespace sluice::engine
