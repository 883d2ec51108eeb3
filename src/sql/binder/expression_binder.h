#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sql/binder/calls/literals.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/grouping.h"
#include "sql/binder/scope.h"
#include "sql/binder/subquery_joiner.h"

namespace sluice::sql {

struct BindContext;
struct Enclosing;

// An Input stands in `value` for each aggregate, window function and subquery.
struct Term {
  Operand value;
  bool has_column = false;  // Outside its aggregates.
  bool has_aggregate = false;
  bool has_list = false;    // Whether it unnests the top n of each group.
  bool has_unnest = false;  // Or any other list.
  bool has_window = false;
  bool has_outer_column = false;

  void include(const Term& part) {
    has_column |= part.has_column;
    has_aggregate |= part.has_aggregate;
    has_list |= part.has_list;
    has_unnest |= part.has_unnest;
    has_window |= part.has_window;
    has_outer_column |= part.has_outer_column;
  }
};

// Those of one depth give their items side by side, and the deepest run first.
struct PendingUnnest {
  logical::Computed list;
  size_t depth = 0;
};

[[nodiscard]] bool is_aggregate(const syntax::Node& node);
// The aggregate of a call such as list_median(x), if it needs a subquery. Otherwise empty.
[[nodiscard]] std::string statistic_of_list(const syntax::Node& call);

// `place` is the clause or the call that the term is in.
void forbid_unnest(const Term& term, const syntax::Node& node, std::string_view place);
// And a window function.
void forbid_window(const Term& term, const syntax::Node& node, std::string_view place);
// And an aggregate.
void forbid_aggregate(const Term& term, const syntax::Node& node, std::string_view place);
// DISTINCT, FILTER and ORDER BY.
void forbid_aggregate_clauses(const syntax::Node& call);

// Resolves the names in one query's expressions and types them. A name is a column if there is
// one, else an alias from the select list, and else a name of the query around this one.
class ExpressionBinder {
 public:
  // The keys are set in HAVING alone.
  struct Context {
    const std::span<const ExprPtr>* keys = nullptr;
    bool in_aggregate = false;
    unsigned levels = 0;
    bool drops_nulls = false;  // Whether NULL here would do just what FALSE does.
  };
  // Where the text names a column.
  struct Mention {
    ExprPtr column;
    std::string_view name;
    size_t offset;
  };

  // Without a `query`, subqueries and aggregates are refused.
  ExpressionBinder(const Scope& scope, const ParameterValues& parameters,
                   const BindContext* query = nullptr)
      : scope_(scope), parameters_(parameters), query_(query) {}

  [[nodiscard]] Term bind(const syntax::Node& node);
  [[nodiscard]] Term bind_where(const syntax::Node& node) {
    return bind_checked(node, {.drops_nulls = true});
  }
  // This one leaves an INTERVAL beside its months.
  [[nodiscard]] Term bind_with_months(const syntax::Node& node, Context context);
  // If the call gives a struct to take apart, this sets how many levels of it.
  [[nodiscard]] Term bind_unnest_item(const syntax::Node& node, size_t& struct_depth) {
    return bind_unnest(node, {}, &struct_depth);
  }
  // Here an alias comes before a column, unless the column is one of the keys.
  [[nodiscard]] Term bind_having(const syntax::Node& node, std::span<const ExprPtr> keys);
  // A column of any type, even one that Sluice cannot read.
  [[nodiscard]] Term pass_column(Scope::Entry column, size_t offset);

  void add_alias(std::string_view name, Term term) { aliases_.push_back({name, std::move(term)}); }

  [[nodiscard]] std::vector<logical::Aggregated> take_aggregates() {
    return std::move(aggregates_);
  }
  [[nodiscard]] std::vector<logical::Windowed> take_windows() { return std::move(windows_); }
  [[nodiscard]] std::span<const PendingUnnest> unnests() const { return unnests_; }
  // Those that the aggregates read, and so come before the grouping. A holistic one still lacks
  // its partition, which is the group.
  [[nodiscard]] std::vector<logical::Windowed> take_early_windows() {
    return std::move(early_windows_);
  }
  // random() is a function of a row's number, so it stands only where a planner numbers the rows.
  void allow_row_numbers() { numbers_rows_ = true; }
  [[nodiscard]] std::optional<logical::ColumnId> row_number() const { return row_number_; }
  [[nodiscard]] std::span<const GroupingCall> grouping_calls() const { return grouping_calls_; }
  [[nodiscard]] std::span<const PendingSubquery> subqueries() const { return subqueries_; }
  // Of an Input that stands for one of the scope's columns.
  [[nodiscard]] const Mention& mention_of(const Expr& column) const;

 private:
  struct Alias {
    std::string_view name;
    Term term;
  };
  struct KnownSubquery {
    const syntax::Node* node;
    ExprPtr operand;
    ExprPtr input;
  };

  [[nodiscard]] Enclosing* outer() const;
  [[nodiscard]] logical::ColumnId new_id(const syntax::Node& call) const;
  Term bind_checked(const syntax::Node& node, Context context);
  Term bind_node(const syntax::Node& node, Context context);
  Term bind_name(const syntax::Node& node, Context context);
  std::optional<Term> find_name(const syntax::Node& node, Context context);
  std::optional<Term> find_whole(const syntax::Node& node, Context context);
  [[nodiscard]] std::optional<Term> find_parameter(std::string_view name, size_t offset) const;
  // `uses` gains what its body reads, once that is bound.
  Lambda lambda_of(const syntax::Node& node, Context context, Term& uses);
  Term bind_operation(const syntax::Node& node, Context context);
  Term bind_unnest(const syntax::Node& node, Context context, size_t* struct_depth = nullptr);
  void deepen_unnests(const ExprPtr& list, size_t depth);
  Term bind_list_statistic(const syntax::Node& node, const std::string& name, Context context);
  // With `gives_rows`, min(x, n) and max(x, n) give a row for each value.
  Term bind_aggregate(const syntax::Node& node, Context context, bool gives_rows = false);
  Term bind_grouping(const syntax::Node& node, Context context);
  Term bind_window(const syntax::Node& node, Context context);
  static std::vector<SortKey> bind_order(
      std::span<const syntax::Ordering> order,
      const std::function<Operand(const syntax::Node&)>& bind_key);
  ExprPtr place_aggregate(AggregateCall call, const std::vector<SortKey>& order,
                          const syntax::Node& node);
  ExprPtr place_window(WindowCall call, std::vector<logical::Windowed>& list,
                       const syntax::Node& node);
  // Of all the rows before they are grouped.
  ExprPtr place_rank(WindowCall::Kind kind, std::vector<SortKey> order, const syntax::Node& node);
  // now(), random() and the like.
  Term bind_circumstance(const syntax::Node& node, const std::string& name);
  Term bind_row_test(const syntax::Node& node, Context context);
  // `uses` gains what the subquery reads of this query.
  Operand bind_subquery(const syntax::Node& node, std::span<const Operand> args, Context context,
                        Term& uses);
  ExprPtr input_for(const syntax::Node& node, PendingSubquery subquery);
  [[nodiscard]] Operand build(const syntax::Node& node, std::span<const Operand> args) const;

  const Scope& scope_;
  const ParameterValues& parameters_;
  const BindContext* query_;
  std::vector<Alias> aliases_;
  std::vector<Alias> lambda_parameters_;
  size_t closed_parameters_ = 0;  // So many of those are outside a part that an operator computes.
  std::vector<PendingUnnest> unnests_;
  std::vector<logical::Aggregated> aggregates_;
  std::unordered_multimap<u64, size_t> aggregates_by_hash_;
  std::vector<logical::Windowed> windows_;
  std::vector<logical::Windowed> early_windows_;
  bool numbers_rows_ = false;
  std::optional<logical::ColumnId> row_number_;
  std::vector<GroupingCall> grouping_calls_;
  std::vector<Mention> mentions_;
  std::vector<PendingSubquery> subqueries_;
  std::vector<KnownSubquery> known_subqueries_;
};

// The place of a subquery in the query around it, whose names it may use.
struct Enclosing {
  ExpressionBinder& binder;
  ExpressionBinder::Context context;
  Term uses;  // What the subquery has read, as that query sees it.
};

// An expression without columns, as the arguments of `read_csv` are.
[[nodiscard]] Operand bind_constant(const syntax::Node& node, const ParameterValues& parameters);
// Its value as that type.
[[nodiscard]] Vector constant_value(const ExprPtr& constant, Type type, size_t offset);

}  // namespace sluice::sql
