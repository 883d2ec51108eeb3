#pragma once

#include <atomic>
#include <memory>

#include "base/workers.h"

namespace sluice {

// Threads for what outlasts a statement, such as a result's export. Starting them takes as long as
// converting millions of rows, so those of the last borrower wait for the next.
class SpareWorkers {
 public:
  // It is copied freely, and still lends once the pool is gone.
  struct Lender {
    unsigned threads = 1;
    std::weak_ptr<SpareWorkers> pool;

    [[nodiscard]] std::shared_ptr<Workers> borrow() const {
      const auto own = pool.lock();
      std::unique_ptr<Workers> workers(own ? own->idle_.exchange(nullptr) : nullptr);
      if (!workers) workers = std::make_unique<Workers>(threads);
      return {workers.release(), [pool = pool](Workers* used) {
                const auto own = pool.lock();
                delete (own ? own->idle_.exchange(used) : used);
              }};
    }
  };

  SpareWorkers() = default;
  SpareWorkers(const SpareWorkers&) = delete;
  SpareWorkers& operator=(const SpareWorkers&) = delete;
  ~SpareWorkers() { delete idle_.load(); }

 private:
  std::atomic<Workers*> idle_ = nullptr;  // No lock, which a fork could leave held.
};

}  // namespace sluice
