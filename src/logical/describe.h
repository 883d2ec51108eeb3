// A plan in words, for EXPLAIN and for messages.
#pragma once

#include <string>
#include <unordered_map>

#include "logical/plan.h"

namespace sluice::logical {

class Describer {
 public:
  explicit Describer(const Plan& plan);

  // A table's own name for it, or else what it was computed from.
  [[nodiscard]] std::string name_of(ColumnId id) const;
  // One line, such as "Inner join on shop = id".
  [[nodiscard]] std::string describe(const Node& node) const;

 private:
  void name_columns(const Node& node);
  void name(ColumnId id, std::string text);
  [[nodiscard]] std::string spell(const ExprPtr& expr) const;
  [[nodiscard]] std::string spell(std::span<const ExprPtr> exprs, std::string_view between) const;
  [[nodiscard]] std::string spell(const AggregateCall& call) const;
  [[nodiscard]] std::string spell(const WindowCall& call) const;
  [[nodiscard]] std::string new_columns(const Node& node) const;
  [[nodiscard]] std::string describe(const Join& join) const;

  std::unordered_map<ColumnId, std::string> names_;
  std::unordered_map<std::string, size_t> tables_with_;  // A column of each name.
};

}  // namespace sluice::logical
