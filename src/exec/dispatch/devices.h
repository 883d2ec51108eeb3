#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "gpu/adapters.h"
#include "gpu/gpu.h"
#include "io/io.h"
#include "sluice/sluice.h"

namespace sluice::exec {

using gpu::name_of;

struct OpenGpu {
  Backend backend;
  size_t number;
  const gpu::Adapter& adapter;
  gpu::Gpu gpu;
};

// A connection's GPU: the forced back end's, or the likely fastest real one, among those that
// `Options::device` names. It is looked for on first use, because starting a driver takes a while.
// Any thread may look. One that cannot be used leaves a notice, and the next is tried.
class Devices {
 public:
  using Finder = std::function<std::vector<gpu::Adapter>(Backend)>;

  Devices(const Options& options, Finder find_adapters);
  Devices(const Devices&) = delete;
  Devices& operator=(const Devices&) = delete;
  ~Devices();

  // Throws `ErrorKind::Backend`, listing the devices, if one was named and there is no such.
  void require_named();
  // Throws `ErrorKind::Backend`, saying why, if there is none.
  OpenGpu& open();
  // These two never wait.
  [[nodiscard]] OpenGpu* opened() const { return opened_; }
  [[nodiscard]] bool is_absent() const { return absent_; }
  // Drops the device, with all that it held. It can be opened afresh.
  void close();
  // Closes it, and forgets what was found and what was not, as when adapters have changed.
  void forget();
  // The same, and from now on looks for this back end's.
  void switch_to(Backend wanted);

  // Closes it after a failure. `Backend::Auto` gives up on one that keeps failing. A query passes
  // the `consequence` for itself, which makes a notice unless this run of failures has had one.
  void note_failure(const Error& error, std::string_view consequence = "");
  void note_success() { streak_ = {}; }
  // Never waits for a driver.
  [[nodiscard]] std::vector<std::string> take_notices();

  // One row for each adapter, or for each API that has none.
  [[nodiscard]] io::Rows describe(unsigned threads);

 private:
  struct Api {
    Backend backend;
    std::vector<gpu::Adapter> adapters;
    std::string missing;         // Why there are none, once that is known.
    std::set<size_t> announced;  // Those whose problem has had its notice.
  };
  // The failures since the last success. It belongs to whoever has the device.
  struct Streak {
    int failures = 0;
    bool announced = false;
  };

  [[nodiscard]] Api& api_of(Backend backend);
  void find(Api& api);
  // The numbers of those that are named, and that the wanted back end may use.
  [[nodiscard]] std::vector<size_t> candidates(Api& api);
  bool try_to_open(Api& api, size_t number);
  bool open_a_real_gpu();
  void open_forced();
  void try_out_cuda();
  void give_up(Api& api, size_t number, const Error& error);
  void announce_problem(Api& api, size_t number);
  void add_notice(std::string notice);

  Backend wanted_;
  std::string device_;
  std::optional<u64> memory_limit_;
  unsigned threads_;
  Finder find_adapters_;
  std::mutex mutex_;
  std::array<Api, 3> apis_{{{Backend::Cuda}, {Backend::WebGpu}, {Backend::OpenCl}}};
  std::unique_ptr<OpenGpu> gpu_;
  std::atomic<OpenGpu*> opened_ = nullptr;
  std::atomic<bool> absent_ = false;
  bool has_named_ = false;
  Streak streak_;
  std::mutex notices_mutex_;
  std::vector<std::string> notices_;
};

}  // namespace sluice::exec
