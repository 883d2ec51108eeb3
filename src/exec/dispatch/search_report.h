#pragma once

#include <optional>

#include "exec/dispatch/stage.h"
#include "text/keys.h"

namespace sluice::exec {

// What EXPLAIN prints of one text search, over the segments where it ran the same way.
struct SearchReport {
  size_t scan = 0;
  std::string predicate;
  text::Method method = text::Method::Direct;
  u64 documents = 0;
  u64 candidates = 0;
  std::optional<u64> matches;  // Absent unless phase 2 ran.
  u64 text_bytes = 0;
  u64 signature_bytes = 0;  // Of every method.
  std::optional<Stage> build;
  std::optional<Stage> phase1;
  Stage phase2;

  [[nodiscard]] bool ran_like(const SearchReport& other) const;
  void include(const SearchReport& other);
  [[nodiscard]] std::vector<std::string> sentences() const;
  [[nodiscard]] std::string json() const;
};

}  // namespace sluice::exec
