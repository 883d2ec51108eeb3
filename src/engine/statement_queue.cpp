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
  for (Entry& entry : company_) entry.cancelled |= entry.ticket == ticket;
  if (std::ranges::all_of(company_, &Entry::cancelled)) scan_.reset();
  if (!scan_) company_.remove_if([](const Entry& entry) { return entry.cancelled; });
}

void StatementQueue::form_company() {
  // Each member holds its groups on every thread, and its result until those before it end.
  constexpr std::ptrdiff_t kLargestCompany = 16;
  const auto is_query = [](const Entry& entry) { return entry.script->is_query(entry.index); };
  const auto last = std::ranges::next(waiting_.begin(), kLargestCompany, waiting_.end());
  auto end = std::find_if_not(waiting_.begin(), last, is_query);
  if (end == waiting_.begin()) ++end;
  const bool alone = std::next(waiting_.begin()) == end;
  for (Entry& entry : std::ranges::subrange(waiting_.begin(), end)) {
    entry.driver.emplace(
        run_statement(*entry.script, entry.index, connection_, alone ? nullptr : &entry.company));
  }
  company_.splice(company_.end(), waiting_, waiting_.begin(), end);
}

bool StatementQueue::resume_scan() {
  if (!scan_->resume()) return false;
  scan_.reset();
  company_.remove_if([](const Entry& entry) { return entry.cancelled; });
  return true;
}

StatementQueue::Outcome StatementQueue::finish(Entries::iterator entry) {
  Outcome outcome{entry->ticket, entry->index + 1 == entry->script->size()};
  try {
    outcome.result = entry->driver->take();
  } catch (...) {
    outcome.error = std::current_exception();
    outcome.is_last = true;
  }
  company_.erase(entry);
  if (outcome.error) cancel(outcome.ticket);
  return outcome;
}

std::optional<StatementQueue::Outcome> StatementQueue::resume() {
  if (scan_ && !resume_scan()) return std::nullopt;
  if (empty()) return std::nullopt;
  if (company_.empty()) form_company();
  std::vector<cpu::Seat*> seats;
  for (auto entry = company_.begin(); entry != company_.end(); ++entry) {
    if (entry == company_.begin()) entry->company.rear.admit();
    if (entry->is_at_work()) entry->driver->resume();
    if (entry->is_at_work()) return std::nullopt;
    if (entry->company.seat.is_waiting()) seats.push_back(&entry->company.seat);
    if (entry->driver->done() &&
        std::ranges::find(company_, entry->ticket, &Entry::ticket) == entry)
      return finish(entry);
  }
  scan_.emplace(cpu::scan_together(std::move(seats), connection_.workers));
  return std::nullopt;
}

void StatementQueue::wait() const {
  if (scan_) {
    scan_->wait();
    return;
  }
  const auto working = std::ranges::find_if(company_, &Entry::is_at_work);
  if (working != company_.end()) working->driver->wait();
}

}  // namespace sluice::engine
