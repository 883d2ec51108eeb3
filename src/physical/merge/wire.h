#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/vector.h"

namespace sluice::physical {

// Named columns on their way between processes. Each is a BIGINT, a DOUBLE or a VARCHAR, so Arrow
// carries every value unchanged; one of 128 bits takes two columns.
struct Wire {
  Schema schema;
  Batch batch;

  void add(const std::string& name, Vector values);
  [[nodiscard]] bool has(std::string_view name) const;
  // Throws if it is absent, as when the sender ran another query.
  [[nodiscard]] Vector get(const std::string& name, Type type) const;
};

}  // namespace sluice::physical
