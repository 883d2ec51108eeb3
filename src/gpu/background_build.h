#pragma once

#include <chrono>
#include <future>

#include "gpu/device.h"

namespace sluice::gpu {

// A kernel whose compiler blocks, and so runs on a thread of its own.
template <typename Built>
class BackgroundBuild : public Kernel {
 public:
  template <typename Build>
  explicit BackgroundBuild(Build build) {
    start(std::move(build));
  }

  bool poll() override {
    if (built_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    std::ignore = built();
    return true;
  }
  void wait() override { built_.wait_for(std::chrono::milliseconds(2)); }

  // Throws what the compiler threw.
  [[nodiscard]] const Built& built() const { return built_.get(); }

 protected:
  BackgroundBuild() = default;  // Its caller must then `start`.

  // Discards anything that was built before.
  template <typename Build>
  void start(Build build) {
    built_ = std::async(std::launch::async, std::move(build));
  }

 private:
  std::shared_future<Built> built_;
};

}  // namespace sluice::gpu
