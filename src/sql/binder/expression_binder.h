#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sql/binder/calls/coercion.h"
#include "sql/binder/calls/literals.h"
#include "sql/binder/scope.h"
#include "sql/query.h"

namespace sluice::sql {

struct BindContext;

// AggregateCall i of the query stands in `expr` as the Input that is i places past the last column.
struct Term {
  Operand value;
  bool has_column = false;  // Outside its aggregates.
  bool has_aggregate = false;
  bool has_list = false;  // Whether it unnests one.
  bool has_window = false;

  void include(const Term& part) {
    has_column |= part.has_column;
    has_aggregate |= part.has_aggregate;
    has_list |= part.has_list;
    has_window |= part.has_window;
  }
};

// `place` is the clause or the call that the term is in.
void forbid_window(const Term& term, const syntax::Node& node, std::string_view place);
// And a window function too.
void forbid_aggregate(const Term& term, const syntax::Node& node, std::string_view place);
// DISTINCT and FILTER.
void forbid_aggregate_clauses(const syntax::Node& call);

// Resolves the names in one query's expressions and types them. A name is a column if there is
// one, and else an alias from the select list.
class ExpressionBinder {
 public:
  // Without a `query`, subqueries are refused.
  ExpressionBinder(const Scope& scope, const ParameterValues& parameters,
                   const BindContext* query = nullptr)
      : scope_(scope), parameters_(parameters), query_(query) {}

  [[nodiscard]] Term bind(const syntax::Node& node);
  // Here an alias comes before a column, unless the column is one of the keys.
  [[nodiscard]] Term bind_having(const syntax::Node& node, std::span<const ExprPtr> keys);
  // A column of any type, even one that Sluice cannot read.
  [[nodiscard]] Term pass_column(size_t index, size_t offset);

  void add_alias(std::string_view name, Term term) { aliases_.push_back({name, std::move(term)}); }
  [[nodiscard]] std::vector<AggregateCall> take_aggregates() { return std::move(aggregates_); }
  [[nodiscard]] std::vector<WindowCall> take_windows() { return std::move(windows_); }
  // Where the text names this Input.
  [[nodiscard]] size_t offset_of(const Expr& column) const;

 private:
  struct Alias {
    std::string_view name;
    Term term;
  };
  struct Mention {
    ExprPtr column;
    size_t offset;
  };
  // The keys are set in HAVING alone.
  struct Context {
    const std::span<const ExprPtr>* keys = nullptr;
    bool in_aggregate = false;
    unsigned levels = 0;
  };
  struct KnownSubquery {
    const syntax::Node* node;
    ExprPtr input;
  };

  Term bind_checked(const syntax::Node& node, Context context);
  Term bind_node(const syntax::Node& node, Context context);
  Term bind_name(const syntax::Node& node, Context context);
  Term bind_unnest(const syntax::Node& node, Context context);
  Term bind_aggregate(const syntax::Node& node, Context context);
  Term bind_window(const syntax::Node& node, Context context);
  Operand bind_subquery(const syntax::Node& node, std::span<const Operand> args, Context context);
  ExprPtr input_for(const syntax::Node& node, Subquery subquery);
  [[nodiscard]] bool offers(const syntax::Node& name) const;
  [[nodiscard]] Operand build(const syntax::Node& node, std::span<const Operand> args) const;

  const Scope& scope_;
  const ParameterValues& parameters_;
  const BindContext* query_;
  std::vector<Alias> aliases_;
  std::vector<AggregateCall> aggregates_;
  std::vector<WindowCall> windows_;
  std::vector<Mention> mentions_;
  std::vector<KnownSubquery> subqueries_;
};

// An expression without columns, as LIMIT, VALUES and the arguments of `read_csv` take.
[[nodiscard]] Operand bind_constant(const syntax::Node& node, const ParameterValues& parameters);
// Its value as that type.
[[nodiscard]] Vector constant_value(const ExprPtr& constant, Type type, size_t offset);

}  // namespace sluice::sql
