#include "gpu/staging.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "base/error.h"

namespace sluice::gpu {
namespace {

// Each copies 5 to 10 GB/s, and PCIe 5 takes 50.
constexpr unsigned kMostCopiers = 12;
constexpr size_t kCopierShare = size_t{128} << 10;
// Below this, waking threads or pinning memory costs more than it saves.
constexpr size_t kLargeTransfer = size_t{1} << 20;
constexpr size_t kRingBlockBytes = size_t{6} << 20;

}  // namespace

void copy_bytes(std::span<std::byte> to, const std::byte* from, Workers* copiers) {
  if (copiers == nullptr || to.size() < kLargeTransfer) {
    std::memcpy(to.data(), from, to.size());
    return;
  }
  copiers->for_each(ceil_div(to.size(), kCopierShare), [&](size_t share, unsigned) {
    const size_t first = share * kCopierShare;
    std::memcpy(to.data() + first, from + first, std::min(kCopierShare, to.size() - first));
  });
}

Staging::Staging(Pin pin) : pin_(std::move(pin)), landings_{pin_(Device::kStagingBytes)} {
  if (!landings_[0]) fail(ErrorKind::Backend, "the GPU's driver could not pin memory for results");
  limit_threads(0);
}

void Staging::limit_threads(unsigned threads) {
  threads_ =
      std::clamp(threads != 0 ? threads : std::thread::hardware_concurrency(), 1U, kMostCopiers);
}

// They are not the connection's own, which a query may be using while a warm-up uploads.
Workers& Staging::copiers() {
  if (!copiers_) copiers_ = std::make_unique<Workers>(threads_);
  return *copiers_;
}

u64 Staging::bytes_per_step() const { return u64{kRingBlockBytes} * std::min(threads_, 8U); }

bool Staging::upload(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) {
  if (bytes.size() < kLargeTransfer) return false;
  for (size_t done = 0; done < bytes.size(); next_ = (next_ + 1) % ring_.size()) {
    if (!ring_[next_]) ring_[next_] = pin_(kRingBlockBytes);
    if (!ring_[next_]) next_ = 0;
    if (!ring_[next_]) return false;
    PinnedBlock& block = *ring_[next_];
    const size_t part = std::min(kRingBlockBytes, bytes.size() - done);
    block.await_upload();
    copy_bytes({block.data(), part}, bytes.data() + done, &copiers());
    block.upload(to, offset + done, part);
    done += part;
  }
  return true;
}

bool Staging::switch_landing() {
  if (!landings_[1]) landings_[1] = pin_(Device::kStagingBytes);
  if (!landings_[1]) return false;
  std::swap(landings_[0], landings_[1]);
  return true;
}

}  // namespace sluice::gpu
