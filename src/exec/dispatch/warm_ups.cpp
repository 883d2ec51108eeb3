#include "exec/dispatch/warm_ups.h"

#include <algorithm>
#include <chrono>
#include <system_error>

#include "base/fork.h"

namespace sluice::exec {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<WarmUps*> all;
};

// Never destroyed, because a static connection may outlive it.
Registry& registry() {
  static auto* const kRegistry = new Registry;
  return *kRegistry;
}

}  // namespace

WarmUps::WarmUps(Devices& devices, bool has_thread) : devices_(devices), has_thread_(has_thread) {
  after_fork(this, [this] {
    abandon(thread_, mutex_, changed_, requests_, driver_, started_, stepping_);
  });
  const std::scoped_lock lock(registry().mutex);
  registry().all.push_back(this);
}

WarmUps::~WarmUps() {
  forget_forks(this);
  {
    const std::scoped_lock lock(registry().mutex);
    std::erase(registry().all, this);
  }
  stop();
}

void WarmUps::stop_all() {
  const std::scoped_lock lock(registry().mutex);
  for (WarmUps* const each : registry().all) each->stop();
}

void WarmUps::stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  const bool had_thread = thread_.joinable();
  if (had_thread) {
    workers_.set_cancelled(true);
    changed_.notify_all();
    lock.unlock();
    thread_.join();
    lock.lock();
  }
  if (leases_ != 0) return;
  const OpenGpu* const open = devices_.opened();
  if (!had_thread && (open == nullptr || !open->gpu.may_be_compiling())) return;
  driver_.reset();
  devices_.close();  // Waits for any compiler.
}

bool WarmUps::is_earned(u64 key, double cpu_ms) {
  constexpr size_t kMostAccounts = 4096;
  constexpr double kHighestPriceMs = 30'000;
  if (accounts_.size() == kMostAccounts) accounts_.clear();
  Account& account = accounts_[key];
  account.cpu_ms += cpu_ms;
  if (account.cpu_ms < account.price_ms) return false;
  account = {.price_ms = std::min(4 * account.price_ms, kHighestPriceMs)};
  return true;
}

void WarmUps::request(u64 key, Rehearsal rehearsal) {
  constexpr size_t kMostRequests = 64;
  const std::scoped_lock lock(mutex_);
  if (requests_.size() < kMostRequests &&
      std::ranges::find(requests_, key, &Request::key) == requests_.end())
    requests_.push_back({key, std::move(rehearsal)});
}

bool WarmUps::is_pending(u64 key) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::find(requests_, key, &Request::key) != requests_.end();
}

void WarmUps::end_statement() {
  const std::scoped_lock lock(mutex_);
  // A rehearsal needs the device's scratch memory, and does this itself when it ends.
  if (OpenGpu* const open = devices_.opened(); open != nullptr && !stepping_ && !driver_)
    open->gpu.end_statement();
  if (started_ == requests_.size() || stopping_) return;
  try {
    if (has_thread_ && !thread_.joinable()) thread_ = std::thread(&WarmUps::serve, this);
  } catch (const std::system_error&) {
    requests_.clear();  // Without a thread, queries stay on the CPU.
  }
  started_ = requests_.size();
  changed_.notify_all();
}

void WarmUps::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return started_ == 0; });
}

WarmUps::Lease WarmUps::lease(double patience_ms) {
  std::unique_lock lock(mutex_);
  const std::chrono::duration<double, std::milli> patience(patience_ms);
  ++leases_;
  if (!stepping_ || changed_.wait_for(lock, patience, [this] { return !stepping_; }))
    return Lease(this);
  --leases_;
  return nullptr;
}

void WarmUps::release() {
  const std::scoped_lock lock(mutex_);
  --leases_;
  if (started_ != 0) changed_.notify_all();
}

void WarmUps::interrupt() {
  if (!driver_) return;
  driver_.reset();
  devices_.opened()->gpu.end_statement();
}

bool WarmUps::measure_and_open(const Request& request) try {
  devices_.open();
  request.rehearsal.measure(workers_);
  return true;
} catch (const std::exception&) {
  return false;
}

// A failure here costs no query anything, so it makes a notice only if the device is given up.
WarmUps::Step WarmUps::step(Request& request, std::span<const Compile> compiles) try {
  constexpr int kMostStarts = 64;
  OpenGpu* const open = devices_.opened();
  if (open == nullptr) return Step::Ended;
  for (const Compile& compile : compiles) compile(*open);
  if (!driver_) {
    if (++request.starts > kMostStarts) return Step::Ended;
    driver_.emplace(request.rehearsal.run(*open));
  }
  const bool progressed = driver_->step();
  if (!driver_->done()) return progressed ? Step::Progressed : Step::Waits;
  driver_->take();
  devices_.note_success();
  interrupt();
  return Step::Ended;
} catch (const physical::Refusal&) {
  interrupt();
  return Step::Ended;
} catch (const Error& error) {
  driver_.reset();
  error.kind() == ErrorKind::Backend ? devices_.note_failure(error) : devices_.close();
  return Step::Ended;
} catch (const std::exception&) {
  driver_.reset();
  devices_.close();
  return Step::Ended;
}

// All are measured first, so that their kernels can compile side by side.
WarmUps::Step WarmUps::advance(std::unique_lock<std::mutex>& lock) {
  size_t due = 0;
  while (due < started_ && requests_[due].measured) ++due;
  const bool has_device = stepping_ = due == started_;
  if (has_device) due = 0;
  Request& request = requests_[due];
  request.measured = true;
  std::vector<Compile> compiles;
  for (size_t at = 0; has_device && at < started_; ++at) {
    if (Compile& own = requests_[at].rehearsal.start_compiling)
      compiles.push_back(std::exchange(own, {}));
  }
  lock.unlock();
  Step outcome = Step::Progressed;
  if (has_device) {
    outcome = step(request, compiles);
  } else if (!measure_and_open(request)) {
    outcome = Step::Ended;
  }
  lock.lock();
  stepping_ = false;
  if (outcome == Step::Ended) {
    requests_.erase(requests_.begin() + static_cast<std::ptrdiff_t>(due));
    --started_;
  }
  changed_.notify_all();
  return outcome;
}

std::optional<WarmUps::Step> WarmUps::step_once() {
  std::unique_lock lock(mutex_);
  return started_ == 0 || leases_ != 0 ? std::nullopt : std::optional(advance(lock));
}

void WarmUps::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || (started_ != 0 && leases_ == 0); });
    if (stopping_) return;
    // Waiting on the device itself would keep a query from it.
    if (advance(lock) == Step::Waits) changed_.wait_for(lock, std::chrono::microseconds(200));
  }
}

}  // namespace sluice::exec
