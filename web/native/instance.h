// The one connection of a WebAssembly instance, and the work that it has in hand. Nothing here
// waits on a device or a download: `step` returns, and the worker calls it again.
#pragma once

#include <optional>

#include "engine/statement_queue.h"
#include "private_store.h"

namespace sluice::web {

class Instance {
 public:
  enum class Step : u8 { Idle, Worked, Waits };

  explicit Instance(Options options);

  void submit(u32 ticket, sql::Script script);
  void start_lab(u32 ticket);
  void cancel(u32 ticket);

  // Statements come first, then the lab, and warm-ups get turns between them. Outcomes are told as
  // events.
  [[nodiscard]] Step step();
  // Blocks until the pool's threads have caught up, for a few milliseconds at most.
  void wait() const { queue_.wait(); }
  // The result that the last step told of.
  [[nodiscard]] const Result& told() const { return told_.value(); }

  void store(const std::string& name, const TablePtr& table);
  // Returns the whole table.
  [[nodiscard]] TablePtr append(std::string_view name, Table& rows);
  // Lets go of the device, so that another can take its place. False while it may be in use.
  [[nodiscard]] bool forget_gpu();
  // Keeps the tables. Call it only when `forget_gpu` has just succeeded.
  void switch_to(Backend backend);

  [[nodiscard]] Connection::State& connection() { return connection_; }
  [[nodiscard]] Fetches& fetches() { return fetches_; }

 private:
  [[nodiscard]] exec::Host host();
  void open_gpu();
  [[nodiscard]] Step step_queue();
  [[nodiscard]] Step step_lab();
  [[nodiscard]] Step step_warm_up();

  Fetches fetches_;
  PrivateStore store_{fetches_};
  Connection::State connection_;
  engine::StatementQueue queue_{connection_};
  std::optional<Result> told_;
  // Statements earn a warm-up as much time as they take, so that a steady stream cannot starve it.
  double warm_up_credit_ms_ = 0;
  u32 lab_ticket_ = 0;
  std::optional<gpu::Adapter> lab_adapter_;
  std::optional<Driver<Done>> lab_;
};

}  // namespace sluice::web
