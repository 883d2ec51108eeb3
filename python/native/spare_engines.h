// An engine runs one statement at a time. While it is busy, other cursors' queries run on spare
// engines, which have threads of their own and read the tables as its last call left them.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/engine.h"

namespace sluice::python {

class SpareEngines {
 public:
  // Those of the main engine, whose memory limit the spares share.
  SpareEngines(Options options, const engine::Session& main);
  SpareEngines(const SpareEngines&) = delete;
  SpareEngines& operator=(const SpareEngines&) = delete;
  ~SpareEngines();

  // Call at the end of each turn on the main engine.
  void publish(const engine::Session& main);
  // False if no spare can stand in: the main engine is changing a table, or a GPU is forced.
  bool lend(const std::function<void(Connection&)>& body);

 private:
  // It keeps no table alive, so that a DROP frees its memory at once.
  struct Entry {
    std::string name;
    std::weak_ptr<Table> table;
    std::optional<View> view;
  };

  [[nodiscard]] std::optional<Catalog> published_catalog() const;

  bool is_gpu_forced_;
  Options options_;
  std::shared_ptr<MemoryBudget> budget_;
  std::mutex mutex_;
  u64 changes_ = 0;
  std::vector<Entry> entries_;
  optimizer::DisabledRules disabled_rules_;
  std::string time_zone_;
  std::vector<Connection> idle_;
};

}  // namespace sluice::python
