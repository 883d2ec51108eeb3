// Visits the parts of a plan.
#pragma once

#include <functional>

#include "logical/plan.h"

namespace sluice::logical {

// Lambdas as one visitor of an `Operator`.
template <typename... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <typename... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

// The operator's own expressions, which read its inputs. None is null.
void for_exprs(Node& node, const std::function<void(ExprPtr&)>& visit);
void for_exprs(const Node& node, const std::function<void(const ExprPtr&)>& visit);

// The columns that the operator makes. Changing the id of a scan's has no effect.
void for_new_columns(Node& node, const std::function<void(ColumnId&, Type)>& visit);
void for_new_columns(const Node& node, const std::function<void(ColumnId, Type)>& visit);

// Inputs come before their reader, and shared plans are left out.
void for_nodes(Node& root, const std::function<void(Node&)>& visit);
void for_nodes(const Node& root, const std::function<void(const Node&)>& visit);

// The shared plans that the statement reads, each after those that it reads itself.
[[nodiscard]] std::vector<CtePtr> ctes_of(const Plan& plan);
[[nodiscard]] std::vector<CtePtr> ctes_of(const Node& root);

// Shared plans in that order, then subqueries, then the statement's own.
void for_trees(Plan& plan, const std::function<void(NodePtr&)>& visit);

// Every operator of those trees.
void for_nodes(Plan& plan, const std::function<void(Node&)>& visit);

// Every expression of the statement.
void for_exprs(Plan& plan, const std::function<void(ExprPtr&)>& visit);

}  // namespace sluice::logical
