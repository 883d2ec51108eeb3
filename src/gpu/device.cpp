#include "gpu/device.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "gpu/staging.h"

namespace sluice::gpu {
namespace {

// Reads arrive in staging memory, a bufferful at a time, and reach their destinations only in
// `poll`. So an abandoned read writes nothing to memory that its owner has freed.
class Submission final : public Pending {
 public:
  Submission(Device& device, std::vector<Readback> reads, Workers* copiers)
      : device_(device), copiers_(copiers), reads_(std::move(reads)) {
    send_more();
  }

  bool poll() override {
    if (!device_.is_done()) return false;
    const std::byte* arrived = device_.receive();
    const std::vector<std::span<std::byte>> destinations = std::exchange(requested_, {});
    const bool is_last =
        std::ranges::all_of(reads_, [](const Readback& read) { return read.to.empty(); });
    Staging* const staging = device_.staging();
    const bool overlaps = !is_last && staging != nullptr && staging->switch_landing();
    if (overlaps) send_more();
    if (copiers_ == nullptr && staging != nullptr) copiers_ = &staging->copiers();
    for (const std::span<std::byte> to : destinations) {
      copy_bytes(to, arrived, copiers_);
      arrived += to.size();
    }
    if (!is_last && !overlaps) send_more();
    return is_last;
  }

  // Most queries end sooner than a sleeping thread would wake. A longer one gives up the core,
  // which a software device needs.
  void wait() override {
    while (Clock::now() < spin_until_) {
      if (device_.is_done()) return;
    }
    if (!device_.is_done()) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }

 private:
  using Clock = std::chrono::steady_clock;

  void send_more() {
    std::vector<Extent> extents;
    size_t room = Device::kStagingBytes;
    for (Readback& read : reads_) {
      const size_t bytes = std::min(read.to.size(), room);
      if (bytes == 0) continue;
      extents.push_back({read.from, read.offset, bytes});
      requested_.push_back(read.to.first(bytes));
      read = {read.from, read.offset + bytes, read.to.subspan(bytes)};
      room -= bytes;
    }
    device_.send(extents);
    spin_until_ = Clock::now() + std::chrono::milliseconds(4);
  }

  Device& device_;
  Workers* copiers_;
  std::vector<Readback> reads_;  // What has yet to be requested.
  std::vector<std::span<std::byte>> requested_;
  Clock::time_point spin_until_;
};

}  // namespace

std::unique_ptr<Pending> Device::submit(std::vector<Readback> reads, Workers* copiers) {
  return std::make_unique<Submission>(*this, std::move(reads), copiers);
}

}  // namespace sluice::gpu
