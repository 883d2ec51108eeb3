#pragma once

#include "base/spare_workers.h"
#include "exec/dispatch/router.h"
#include "exec/tables.h"
#include "optimizer/optimizer.h"

namespace sluice::engine {

// Tables, threads and devices. One statement uses them at a time.
struct Database {
  Database(Options options, exec::Host own_host);

  const exec::Host host;
  Workers workers;
  std::shared_ptr<SpareWorkers> spare_workers = std::make_shared<SpareWorkers>();
  exec::Tables tables;
  exec::Router router;
  bool busy = false;
};

// One user's settings, over a database.
struct Session {
  std::shared_ptr<Database> database;
  optimizer::DisabledRules disabled_rules;
};

}  // namespace sluice::engine
