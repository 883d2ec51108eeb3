#include "engine/text_screens.h"

#include <algorithm>

#include "expr/evaluate.h"
#include "io/text_screen.h"
#include "plan/lowering.h"
#include "plan/simplify.h"

namespace sluice::engine {

io::TextScreens text_screens_for(const sql::Query& query) {
  sql::Query unfiltered = query;
  unfiltered.filter = nullptr;
  std::vector<size_t> read_elsewhere = plan::source_columns(unfiltered);
  std::map<size_t, std::vector<ExprPtr>> tests;
  for (const ExprPtr& conjunct : plan::conjuncts_of(query.filter)) {
    std::vector<size_t> columns;
    collect_inputs(conjunct, columns);
    if (columns.size() == 1 && query.table->schema()[columns[0]].type.id == TypeId::Text) {
      tests[columns[0]].push_back(conjunct);
    } else {
      collect_inputs(conjunct, read_elsewhere);
    }
  }
  io::TextScreens screens;
  for (const auto& [column, parts] : tests) {
    const ExprPtr whole = plan::conjunction_of(parts);
    const auto test = [whole](const Vector& texts) {
      return evaluate(*whole, texts.size(), [&texts](size_t) -> const Vector& { return texts; });
    };
    screens[column] =
        std::make_shared<io::TextScreen>(test, std::ranges::count(read_elsewhere, column) != 0);
  }
  return screens;
}

}  // namespace sluice::engine
