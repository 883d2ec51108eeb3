#include "engine/statement_queue.h"

#include <algorithm>

namespace sluice::engine {

void StatementQueue::add(u64 ticket, sql::Script script) {
  const auto shared = std::make_shared<const sql::Script>(std::move(script));
  Entries entries(shared->size());
  for (size_t index = 0; Entry& entry : entries) {
    entry.ticket = ticket;
    entry.script = shared;
    entry.index = index++;
  }
  waiting_.splice(waiting_.end(), entries);
}

// A scan under way uses every member's state, so a member outlives it unless all are cancelled.
void StatementQueue::cancel(u64 ticket) {
  waiting_.remove_if([ticket](const Entry& entry) { return entry.ticket == ticket; });
  for (Entry& entry : membership_) {
    if (entry.ticket != ticket) continue;
    entry.cancelled = true;
    entry.membership.member.leave();
  }
  if (std::ranges::all_of(membership_, &Entry::cancelled)) scan_.reset();
  if (!scan_) membership_.remove_if([](const Entry& entry) { return entry.cancelled; });
}

void StatementQueue::form_shared_scan() {
  // Each member holds its groups on every thread, and its result until those before it end.
  constexpr std::ptrdiff_t kMostScanMembers = 16;
  const auto is_query = [](const Entry& entry) { return entry.script->is_query(entry.index); };
  const auto last = std::ranges::next(waiting_.begin(), kMostScanMembers, waiting_.end());
  auto end = std::find_if_not(waiting_.begin(), last, is_query);
  if (end == waiting_.begin()) ++end;
  membership_.splice(membership_.end(), waiting_, waiting_.begin(), end);
}

void StatementQueue::advance(Entry& entry) {
  ticket_at_work_ = entry.ticket;
  if (!entry.driver) {
    try {
      exec::ScanMembership* const membership = membership_.size() > 1 ? &entry.membership : nullptr;
      entry.driver.emplace(run_statement(*entry.script, entry.index, connection_, membership));
    } catch (...) {
      entry.failure_to_start = std::current_exception();
      return;
    }
  }
  entry.driver->resume();
  entry.has_turn = entry.is_at_work();
}

void StatementQueue::fail_members(const std::exception_ptr& error) {
  for (Entry& entry : membership_) {
    entry.membership.member.fail(error);
    entry.membership.gpu_member.end_wait();
  }
}

// The GPU goes first, so that a query which it turns away can still join the others on the CPU.
void StatementQueue::start_scan() try {
  std::vector<cpu::ScanMember*> members;
  std::vector<exec::GpuScanMember*> gpu_members;
  for (Entry& entry : membership_) {
    if (entry.membership.member.is_waiting()) members.push_back(&entry.membership.member);
    if (entry.membership.gpu_member.is_waiting())
      gpu_members.push_back(&entry.membership.gpu_member);
  }
  scan_.emplace(gpu_members.empty()
                    ? cpu::scan_together(std::move(members), connection_.database->workers)
                    : scan_together(std::move(gpu_members), connection_.database->router));
} catch (...) {
  fail_members(std::current_exception());
}

bool StatementQueue::resume_scan() {
  ticket_at_work_ = 0;
  if (!scan_->resume()) return false;
  try {
    scan_->take();
  } catch (...) {
    fail_members(std::current_exception());
  }
  scan_.reset();
  membership_.remove_if([](const Entry& entry) { return entry.cancelled; });
  return true;
}

StatementQueue::Outcome StatementQueue::finish(Entries::iterator entry) {
  Outcome outcome{entry->ticket, entry->index + 1 == entry->script->size()};
  try {
    if (entry->failure_to_start) std::rethrow_exception(entry->failure_to_start);
    outcome.result = entry->driver->take();
  } catch (...) {
    outcome.error = std::current_exception();
    outcome.is_last = true;
  }
  membership_.erase(entry);
  if (outcome.error) cancel(outcome.ticket);
  return outcome;
}

std::optional<StatementQueue::Outcome> StatementQueue::resume() {
  const Workers::Scope scope(connection_.database->workers);
  const Workers::Slice slice;
  if (scan_ && !resume_scan()) return std::nullopt;
  if (empty()) return std::nullopt;
  if (membership_.empty()) form_shared_scan();
  // It may be in the middle of a job on the device, so no other may start before it stops.
  if (const auto holder = std::ranges::find_if(membership_, &Entry::has_turn);
      holder != membership_.end()) {
    advance(*holder);
    if (holder->has_turn) return std::nullopt;
  }
  membership_.front().membership.rear.admit();
  for (auto entry = membership_.begin(); entry != membership_.end(); ++entry) {
    if (entry->is_at_work()) advance(*entry);
    if (entry->has_turn) return std::nullopt;
    if (entry->is_done() && std::ranges::find(membership_, entry->ticket, &Entry::ticket) == entry)
      return finish(entry);
  }
  start_scan();
  return std::nullopt;
}

void StatementQueue::wait() const {
  if (scan_) {
    scan_->wait();
    return;
  }
  const auto holder = std::ranges::find_if(membership_, &Entry::has_turn);
  if (holder != membership_.end()) holder->driver->wait();
}

}  // namespace sluice::engine
