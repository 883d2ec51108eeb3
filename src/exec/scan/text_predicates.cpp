#include "exec/scan/text_predicates.h"

#include <algorithm>

#include "function/evaluate.h"
#include "function/rewrite.h"
#include "io/text_predicate.h"

namespace sluice::exec {

io::TextPredicates text_predicates_for(const ExprPtr& filter, const Schema& schema,
                                       std::vector<size_t> read_elsewhere) {
  std::map<size_t, std::vector<ExprPtr>> tests;
  for (const ExprPtr& conjunct : conjuncts_of(filter)) {
    std::vector<size_t> columns;
    collect_inputs(conjunct, columns);
    if (columns.size() == 1 && schema[columns[0]].type.id == TypeId::Text) {
      tests[columns[0]].push_back(conjunct);
    } else {
      collect_inputs(conjunct, read_elsewhere);
    }
  }
  io::TextPredicates predicates;
  for (const auto& [column, parts] : tests) {
    const ExprPtr whole = conjunction_of(parts);
    const auto test = [whole](const Vector& texts) {
      return evaluate(*whole, texts.size(), [&texts](size_t) -> const Vector& { return texts; });
    };
    predicates[column] =
        std::make_shared<io::TextPredicate>(test, std::ranges::count(read_elsewhere, column) != 0);
  }
  return predicates;
}

}  // namespace sluice::exec
