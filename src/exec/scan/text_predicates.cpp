#include "exec/scan/text_predicates.h"

#include <algorithm>

#include "function/evaluate.h"
#include "io/text_predicate.h"
#include "physical/lowering.h"
#include "physical/simplify.h"

namespace sluice::exec {

io::TextPredicates text_predicates_for(const sql::Query& query) {
  sql::Query unfiltered = query;
  unfiltered.filter = nullptr;
  std::vector<size_t> read_elsewhere = physical::source_columns(unfiltered);
  std::map<size_t, std::vector<ExprPtr>> tests;
  for (const ExprPtr& conjunct : physical::conjuncts_of(query.filter)) {
    std::vector<size_t> columns;
    collect_inputs(conjunct, columns);
    if (columns.size() == 1 && query.table->schema()[columns[0]].type.id == TypeId::Text) {
      tests[columns[0]].push_back(conjunct);
    } else {
      collect_inputs(conjunct, read_elsewhere);
    }
  }
  io::TextPredicates predicates;
  for (const auto& [column, parts] : tests) {
    const ExprPtr whole = physical::conjunction_of(parts);
    const auto test = [whole](const Vector& texts) {
      return evaluate(*whole, texts.size(), [&texts](size_t) -> const Vector& { return texts; });
    };
    predicates[column] =
        std::make_shared<io::TextPredicate>(test, std::ranges::count(read_elsewhere, column) != 0);
  }
  return predicates;
}

}  // namespace sluice::exec
