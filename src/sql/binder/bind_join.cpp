#include "sql/binder/binder.h"
#include "sql/binder/calls/build.h"
#include "sql/binder/calls/conditions.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"

namespace sluice::sql {
namespace {

using JoinKind = syntax::Joined::Kind;

class JoinBinder {
 public:
  explicit JoinBinder(const BindContext& context) : context_(context) {}

  void add(const syntax::Joined& joined) {
    if (joined.kind == JoinKind::Comma) after_comma_ = sources_.size();
    Joined bound{add_source(joined.source), joined.kind == JoinKind::Left};
    if (joined.on) bound.condition = bind_on(*joined.on);
    if (!joined.shared.empty()) bound.condition = bind_using(joined.shared);
    join_.joined.push_back(std::move(bound));
  }

  BoundQuery finish(const syntax::Select& select) && {
    return bind_clauses(select, Scope(std::move(sources_), schema_), std::move(join_), context_);
  }

 private:
  std::shared_ptr<const Query> add_source(const syntax::Source& source) {
    Relation relation = bind_source(source, context_);
    Schema own = relation.table ? relation.table->schema() : relation.subquery.value().schema;
    rename_columns(own, source.alias.columns);
    const std::string& alias = source.alias.name.text;
    sources_.push_back(
        {alias.empty() ? relation.name : alias, schema_.size(), schema_.size() + own.size()});
    schema_.insert(schema_.end(), own.begin(), own.end());
    return std::make_shared<Query>(relation.table ? every_column_of(relation.table)
                                                  : std::move(relation.subquery.value().query));
  }

  [[nodiscard]] ExprPtr bind_on(const syntax::Node& on) const {
    const Scope scope(sources_, schema_);
    const Term term = ExpressionBinder(scope, context_.parameters, &context_).bind(on);
    forbid_aggregate(term, on, "ON");
    return placed_at(on.offset, [&] { return as_filter(term.value.expr); });
  }

  ExprPtr bind_using(std::span<const syntax::Name> names) {
    const auto since_comma = std::span(sources_).subspan(after_comma_);
    const Scope before(std::vector(since_comma.begin(), since_comma.end() - 1), schema_);
    const Scope last(std::vector{sources_.back()}, schema_);
    std::vector<ExprPtr> equalities;
    for (const syntax::Name& name : names) {
      const syntax::Node column{syntax::Kind::Column, name.offset, name.text};
      const auto operand_in = [&](const Scope& scope) {
        if (!scope.find(column)) {
          fail_at(ErrorKind::Binding, name.offset, "column \"{}\" is not on both sides of the join",
                  name.text);
        }
        Operand value = ExpressionBinder(scope, context_.parameters).bind(column).value;
        refuse_doubt(value.origin, name.offset);
        return value;
      };
      const Operand earlier = operand_in(before);
      const Operand own = operand_in(last);
      equalities.push_back(placed_at(name.offset, [&] { return comparison("=", earlier, own); }));
      sources_.back().shared.push_back(last.find(column).value());
    }
    return as_filter(connect(Op::And, equalities));
  }

  const BindContext& context_;
  Query join_;
  Schema schema_;
  std::vector<Scope::Source> sources_;
  size_t after_comma_ = 0;  // A comma binds less tightly than JOIN.
};

}  // namespace

BoundQuery bind_join(const syntax::Select& select, const BindContext& context) {
  JoinBinder binder(context);
  for (const syntax::Joined& joined : select.from.joined) binder.add(joined);
  return std::move(binder).finish(select);
}

}  // namespace sluice::sql
