#pragma once

#include <string>
#include <vector>

#include "cases.h"
#include "engine/engine.h"

namespace sluice::bench {

// A connection with some options. It shares a case's columns, and does not copy them.
class Contender {
 public:
  explicit Contender(const Options& options);

  // A device sees new columns each time.
  void load(const Case& subject);
  void unload();
  // Milliseconds from the SQL text to the result in host memory.
  double run(const std::string& sql);
  void wait_for_warm_ups() { state_.database->router.warm_ups().wait_until_idle(); }

  // These are about the last run.
  [[nodiscard]] const std::string& backend() const { return last_.backend(); }
  [[nodiscard]] u64 digest() const;  // Of its rows, in any order.

  // Routes the program many times, and returns the median.
  [[nodiscard]] double decision_us(const lab::SyntheticTable::Program& program);
  [[nodiscard]] exec::Router& router() { return state_.database->router; }

 private:
  Connection::State state_;
  Result last_{nullptr};
};

[[nodiscard]] double median(std::vector<double> values);

}  // namespace sluice::bench
