#include "spare_engines.h"

#include "base/fork.h"

namespace sluice::python {

SpareEngines::SpareEngines(Options options, const engine::Session& main)
    : is_gpu_forced_(exec::is_gpu(options.backend)),
      options_(std::move(options)),
      budget_(std::const_pointer_cast<MemoryBudget>(
          main.database->workers.budget().shared_from_this())) {
  // A second copy of the columns would crowd the device.
  options_.backend = Backend::Cpu;
  options_.device.clear();
  after_fork(this, [this] { abandon(mutex_, idle_); });
}

SpareEngines::~SpareEngines() { forget_forks(this); }

void SpareEngines::publish(const engine::Session& main) {
  const exec::Tables& tables = main.database->tables;
  const std::scoped_lock lock(mutex_);
  disabled_rules_ = main.disabled_rules;
  time_zone_ = main.time_zone;
  if (tables.changes() == changes_) return;
  std::vector<Entry> entries;
  for (const std::string& name : tables.catalog().names()) {
    const View* const view = tables.catalog().find_view(name);
    entries.push_back(
        {name, tables.catalog().find(name), view != nullptr ? std::optional(*view) : std::nullopt});
  }
  entries_ = std::move(entries);
  changes_ = tables.changes();
  for (Connection& spare : idle_)
    Connection::State::of(spare)->database->tables.layouts().forget_unreachable();
}

std::optional<Catalog> SpareEngines::published_catalog() const {
  Catalog catalog;
  for (const Entry& entry : entries_) {
    if (entry.view) {
      catalog.put_view(entry.name, *entry.view);
    } else if (TablePtr table = entry.table.lock()) {
      catalog.put(entry.name, std::move(table));
    } else {
      return std::nullopt;
    }
  }
  return catalog;
}

bool SpareEngines::lend(const std::function<void(Connection&)>& body) {
  if (is_gpu_forced_) return false;
  std::unique_lock lock(mutex_);
  const std::optional<Catalog> catalog = published_catalog();
  if (!catalog) return false;
  if (idle_.empty()) idle_.emplace_back(options_);
  Connection spare = std::move(idle_.back());
  idle_.pop_back();
  Connection::State& state = *Connection::State::of(spare);
  state.database->workers.set_budget(budget_);
  state.disabled_rules = disabled_rules_;
  state.time_zone = time_zone_;
  state.borrowed_catalog = &*catalog;
  lock.unlock();
  // If this throws, the spare goes with it.
  body(spare);
  state.borrowed_catalog = nullptr;
  lock.lock();
  idle_.push_back(std::move(spare));
  return true;
}

}  // namespace sluice::python
