// A cold query runs on the CPU. Once its statement has ended, a thread of the connection rehearses
// it on the GPU, which opens the device, uploads the columns and compiles the kernels.
//
// That thread and the connection's own take turns at the device. A rehearsal runs in short steps,
// and a query's `Lease` stops it between two of them. A host may take those steps itself instead.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <unordered_map>

#include "base/workers.h"
#include "exec/dispatch/devices.h"

namespace sluice::exec {

class WarmUps {
 public:
  using Compile = std::function<void(OpenGpu&)>;
  struct Rehearsal {
    std::function<void(Workers&)> measure;  // What needs no device.
    std::function<Task<Done>(OpenGpu&)> run;
    Compile start_compiling;  // If set, it is called while earlier rehearsals still run.
  };
  struct Release {
    void operator()(WarmUps* owner) const { owner->release(); }
  };
  using Lease = std::unique_ptr<WarmUps, Release>;

  enum class Step : u8 { Progressed, Waits, Ended };

  static constexpr double kFirstPriceMs = 2;

  WarmUps(Devices& devices, bool has_thread);
  WarmUps(const WarmUps&) = delete;
  WarmUps& operator=(const WarmUps&) = delete;
  ~WarmUps();

  // `key` names a shape of program over particular columns. True once those have taken enough CPU
  // time. That grows with each rehearsal, so one that fails or is evicted does not repeat without
  // end.
  [[nodiscard]] bool is_earned(u64 key, double cpu_ms);
  void note_success(u64 key) { accounts_.erase(key); }
  void request(u64 key, Rehearsal rehearsal);
  [[nodiscard]] bool is_pending(u64 key);
  // Starts what was requested, and lets the device free what the statement left.
  void end_statement();
  void wait_until_idle();
  // In place of the thread. Nothing if no rehearsal is due, or a query has the device.
  [[nodiscard]] std::optional<Step> step_once();

  // The sole use of the device. Null if a step of a rehearsal outlasts the patience.
  [[nodiscard]] Lease lease(double patience_ms);
  // A holder calls this before it changes the device. The rehearsal starts over later, but what it
  // has uploaded and compiled stays.
  void interrupt();

  // For a process that may exit without destroying its connections: a driver crashes if its
  // statics are destroyed under it.
  static void stop_all();

 private:
  struct Request {
    u64 key;
    Rehearsal rehearsal;
    bool measured = false;
    int starts = 0;
  };
  struct Account {
    double cpu_ms = 0;
    double price_ms = kFirstPriceMs;
  };

  void release();
  void stop();
  void serve();
  Step advance(std::unique_lock<std::mutex>& lock);
  bool measure_and_open(const Request& request);
  Step step(Request& request, std::span<const Compile> compiles);

  Devices& devices_;
  bool has_thread_;
  Workers workers_{1};
  std::unordered_map<u64, Account> accounts_;
  std::optional<Driver<Done>> driver_;  // Belongs to whoever has the device.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Request> requests_;
  size_t started_ = 0;  // Those from earlier statements.
  int leases_ = 0;      // A plan's programs take theirs within its own.
  bool stepping_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace sluice::exec
