#include "instance.h"

#include "base/error.h"
#include "browser_gpu.h"
#include "engine/append.h"
#include "events.h"

namespace sluice::web {

Instance::Instance(Options options) : connection_(std::move(options), host()) {
  connection_.database->store = &store_;
  open_gpu();
}

void Instance::switch_to(Backend backend) {
  connection_.database->router.switch_to(backend);
  open_gpu();
}

void Instance::open_gpu() {
  if (connection_.database->router.forces_gpu()) connection_.database->router.devices().open();
  // The worker has opened the device already, so the router need not count on waiting for it.
  if (connection_.database->router.backend() == Backend::Auto)
    connection_.database->router.look_for_gpu();
}

exec::Host Instance::host() {
  return {.find_adapters = find_adapters,
          .adjust_rates = in_browser,
          .open_files = [this](const FileRequest& request,
                               exec::Tables&) { return fetches_.open(request); },
          .downloads_files = true,
          .starts_threads = false,
          .wants_reasons = true};
}

void Instance::submit(u32 ticket, sql::Script script) {
  if (script.size() == 0) fail(ErrorKind::Syntax, "there is no statement to run");
  queue_.add(ticket, std::move(script));
}

void Instance::start_lab(u32 ticket) {
  if (lab_) fail(ErrorKind::Unsupported, "the lab is running already");
  try {
    lab_adapter_ = find_adapters(Backend::WebGpu).front();
  } catch (const Error&) {
    lab_adapter_.reset();
  }
  lab_ticket_ = ticket;
  lab_.emplace(lab::count_million_rows(
      lab_adapter_ ? &*lab_adapter_ : nullptr, connection_.database->workers,
      [ticket](const lab::MillionRowCount& count) { tell::lab_count(ticket, count); }));
}

void Instance::cancel(u32 ticket) {
  queue_.cancel(ticket);
  if (ticket == lab_ticket_) lab_.reset();
}

Instance::Step Instance::step_queue() {
  std::optional<engine::StatementQueue::Outcome> outcome = queue_.resume();
  if (!outcome) return Step::Waits;
  const auto ticket = static_cast<u32>(outcome->ticket);
  if (outcome->error) {
    tell::failed(ticket, outcome->error);
  } else if (outcome->is_last) {
    told_ = std::move(outcome->result);
    try {
      tell::result(ticket, told());
    } catch (...) {
      tell::failed(ticket, std::current_exception());
    }
  }
  return Step::Worked;
}

Instance::Step Instance::step_lab() try {
  if (!lab_->resume()) return Step::Waits;
  lab_->take();
  lab_.reset();
  tell::lab_ended(lab_ticket_);
  return Step::Worked;
} catch (...) {
  lab_.reset();
  tell::failed(lab_ticket_, std::current_exception());
  return Step::Worked;
}

Instance::Step Instance::step_warm_up() try {
  const std::optional<exec::WarmUps::Step> step =
      connection_.database->router.warm_ups().step_once();
  if (!step) return Step::Idle;
  return step == exec::WarmUps::Step::Waits ? Step::Waits : Step::Worked;
} catch (const std::bad_alloc&) {
  return Step::Idle;
}

Instance::Step Instance::step() {
  told_.reset();
  if (queue_.empty()) return lab_ ? step_lab() : step_warm_up();
  const Stopwatch watch;
  if (lab_ || warm_up_credit_ms_ <= 0) {
    const Step step = step_queue();
    warm_up_credit_ms_ += watch.ms();
    return step;
  }
  const bool has_worked = step_warm_up() == Step::Worked;
  warm_up_credit_ms_ = has_worked ? warm_up_credit_ms_ - watch.ms() : 0;
  return Step::Worked;
}

void Instance::store(const std::string& name, const TablePtr& table) {
  connection_.database->tables.store(name, table);
  // This frees the device's copy of a table that was replaced. A statement does so as it ends.
  if (queue_.is_between_statements()) connection_.database->router.end_statement();
}

TablePtr Instance::append(std::string_view name, Table& rows) {
  engine::append_rows(name, rows, connection_);
  return connection_.database->tables.catalog().find(name);
}

bool Instance::forget_gpu() {
  if (!queue_.is_between_statements() || lab_) return false;
  connection_.database->router.warm_ups().interrupt();
  connection_.database->router.devices().forget();
  return true;
}

}  // namespace sluice::web
