#pragma once

#include "base/spare_workers.h"
#include "exec/dispatch/router.h"
#include "exec/tables.h"
#include "optimizer/optimizer.h"

namespace sluice::sql::syntax {
struct Statement;
}

namespace sluice::engine {

// Tables, threads and devices. One statement uses them at a time.
struct Database {
  Database(Options options, exec::Host own_host);

  exec::Host host;
  Workers workers;
  std::shared_ptr<SpareWorkers> spare_workers = std::make_shared<SpareWorkers>();
  exec::Tables tables;
  exec::Router router;
  bool busy = false;
};

// One user's settings, over a database.
struct Session {
  std::shared_ptr<Database> database;
  // If set, it is asked just before each statement, which it may pass over, or refuse by throwing.
  std::function<bool(const sql::syntax::Statement&)> admits;
  optimizer::DisabledRules disabled_rules;
};

}  // namespace sluice::engine
