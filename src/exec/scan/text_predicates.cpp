#include "exec/scan/text_predicates.h"

#include "function/evaluate.h"
#include "function/rewrite.h"
#include "io/text_predicate.h"

namespace sluice::exec {
namespace {

struct TextUses {
  std::vector<ExprPtr> conjuncts;
  ExprList measures;
  bool is_read_whole = false;
};
using UsesByColumn = std::map<size_t, TextUses>;

std::optional<size_t> only_text_in(const ExprPtr& expr, const Schema& schema) {
  std::vector<size_t> columns;
  collect_inputs(expr, columns);
  if (columns.size() != 1 || schema[columns[0]].type.id != TypeId::Text) return std::nullopt;
  return columns[0];
}

void note_reader(const ExprPtr& expr, const Schema& schema, UsesByColumn& uses) {
  const std::optional<size_t> column = only_text_in(expr, schema);
  if (column && expr->op == Op::Input) {
    uses[*column].is_read_whole = true;
  } else if (column && expr->type.storage() == Storage::Narrow) {
    uses[*column].measures.intern(expr);
  } else {
    for (const ExprPtr& argument : expr->args) note_reader(argument, schema, uses);
  }
}

io::TextPredicate::Function function_of(const ExprPtr& expr) {
  if (!expr) return nullptr;
  return [expr](const Vector& texts) {
    return evaluate(*expr, texts.size(), [&texts](size_t) -> const Vector& { return texts; });
  };
}

}  // namespace

io::TextPredicates text_predicates_for(const ExprPtr& filter, const Schema& schema,
                                       std::vector<ExprPtr> readers) {
  UsesByColumn uses;
  for (const ExprPtr& conjunct : conjuncts_of(filter)) {
    const std::optional<size_t> column = only_text_in(conjunct, schema);
    (column ? uses[*column].conjuncts : readers).push_back(conjunct);
  }
  for (const ExprPtr& reader : readers) note_reader(reader, schema, uses);
  io::TextPredicates predicates;
  for (const auto& [column, own] : uses) {
    const bool needs_kept_texts = own.is_read_whole || own.measures.size() > 1;
    if (needs_kept_texts && own.conjuncts.empty()) continue;
    const bool is_measured = !needs_kept_texts && own.measures.size() == 1;
    predicates[column] = std::make_shared<io::TextPredicate>(io::TextPredicate::Uses{
        .test = function_of(conjunction_of(own.conjuncts)),
        .measure = function_of(is_measured ? own.measures.all()[0] : nullptr),
        .needs_kept_texts = needs_kept_texts});
  }
  return predicates;
}

}  // namespace sluice::exec
