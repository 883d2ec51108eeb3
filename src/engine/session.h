#pragma once

#include "base/spare_workers.h"
#include "exec/dispatch/router.h"
#include "exec/tables.h"
#include "optimizer/optimizer.h"

namespace sluice::sql::syntax {
struct Statement;
}

namespace sluice::engine {

class FileStore;

// Tables, threads and devices. One statement uses them at a time.
struct Database {
  Database(Options options, exec::Host own_host);

  exec::Host host;
  Workers workers;
  std::shared_ptr<SpareWorkers> spare_workers = std::make_shared<SpareWorkers>();
  exec::Tables tables;
  exec::Router router;
  FileStore* store = nullptr;  // For COPY TO, EXPORT and IMPORT. A server has none.
  bool busy = false;
};

// One user's settings, over a database.
struct Session {
  std::shared_ptr<Database> database;
  // If set, it is asked just before each statement, which it may pass over, or refuse by throwing.
  std::function<bool(const sql::syntax::Statement&)> admits;
  optimizer::DisabledRules disabled_rules;
  std::string time_zone;  // Empty for UTC.
  // For what the host has by name, such as Python's variables. See `sql::Environment`.
  std::function<TablePtr(const std::string&)> find_host_table;
  // Another database's tables, in place of this one's. Only queries may run meanwhile.
  const Catalog* borrowed_catalog = nullptr;
  // Runs a query's optimised plan while a `Streaming` lasts.
  Task<Result::Data> (*stream)(logical::Plan&, Session&) = nullptr;

  [[nodiscard]] const Catalog& catalog() const {
    return borrowed_catalog != nullptr ? *borrowed_catalog : database->tables.catalog();
  }
};

}  // namespace sluice::engine
