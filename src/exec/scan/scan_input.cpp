#include "exec/scan/scan_input.h"

#include "base/error.h"
#include "exec/device/chunks.h"
#include "exec/device/keys.h"
#include "exec/dispatch/search.h"
#include "exec/scan/key_tests.h"
#include "function/evaluate.h"
#include "function/rewrite.h"
#include "logical/columns.h"

namespace sluice::exec {

Task<ScanInput> ScanInput::of(const Chunk& chunk, std::vector<ExprPtr> exprs,
                              Execution& execution) {
  ScanInput input(execution);
  exprs.insert(exprs.end(), chunk.filters.begin(), chunk.filters.end());
  input.columns_ = logical::columns_in(exprs);
  for (const KeyTest& test : chunk.key_tests)
    input.columns_ = logical::united(input.columns_, {test.column});
  std::erase_if(exprs, [](const ExprPtr& expr) { return !expr || expr->op == Op::Input; });
  const ColumnSet computed_with = logical::columns_in(exprs);
  input.segment_.rows = chunk.rows;
  for (const ColumnId id : input.columns_) {
    const ChunkColumn& column = chunk.column(id);
    if (column.key) input.segment_.keyed.push_back({column.column, column.key});
    input.segment_.columns.push_back(column.column);
    if (!column.key && !chunk.origin.kept && column.column->remote() == nullptr)
      co_await input.fetch_column(column, logical::contains(computed_with, id));
  }
  for (const ExprPtr& filter : chunk.filters)
    input.conditions_.push_back(input.over_segment(filter));
  std::vector<ExprPtr> conjuncts = input.conditions_;
  for (const KeyTest& test : chunk.key_tests) co_await input.add_key_test(test, conjuncts);
  input.filter_ = conjunction_of(std::move(conjuncts));
  input.begin_scan(chunk.origin);
  input.is_on_device_ = device::holds(chunk);
  if (input.is_on_device_) execution.dispatcher.bind_scan_to_device();
  co_return input;
}

// An expression of a column with a dictionary is evaluated for each entry.
Task<Done> ScanInput::fetch_column(ChunkColumn column, bool is_computed_with) {
  ColumnPtr& own = segment_.columns.back();
  own = co_await fetch(std::move(column), execution_->workers);
  if (is_computed_with) own = co_await with_short_dictionary(own, execution_->workers);
  co_return Done{};
}

Task<Done> ScanInput::add_key_test(KeyTest test, std::vector<ExprPtr>& conjuncts) {
  const size_t place = over_segment(make_input(test.column, {}))->index;
  const ColumnPtr& column = segment_.columns[place];
  Task<std::optional<physical::Leaf>> made =
      test.index
          ? device::leaf_of_hint(test.index, {.column = column, .key = segment_.key_of(column)},
                                 segment_.rows, execution_->workers)
          : leaf_of(test, column, execution_->workers);
  std::optional<physical::Leaf> leaf = co_await made;
  if (!leaf) co_return Done{};
  const ExprPtr value = make_input(place, column->encoding().type);
  leaf->source = make_expr({.op = Op::In,
                            .type = TypeId::Boolean,
                            .args = {value},
                            .values = std::make_shared<Vector>(value->type, 0)});
  ExprPtr passes = make_input(columns_.size() + key_leaves_.size(), TypeId::Boolean);
  if (!test.index && passes_null(test) && column->encoding().null_code)
    passes = make_call(Op::Or, TypeId::Boolean,
                       {passes, make_call(Op::IsNull, TypeId::Boolean, {value})});
  key_leaves_.push_back(std::move(*leaf));
  conjuncts.push_back(std::move(passes));
  co_return Done{};
}

void ScanInput::begin_scan(const ChunkOrigin& origin) const {
  const auto names = [execution = execution_, columns = columns_] {
    Schema schema;
    for (const ColumnId id : columns) schema.push_back({execution->describer().name_of(id)});
    return schema;
  };
  std::vector<std::string> reasons;
  if (origin.lookups != 0) {
    reasons.push_back(fmt::format("The scan makes {} join{} by looking up a key.", origin.lookups,
                                  origin.lookups == 1 ? "" : "s"));
  }
  execution_->dispatcher.begin_scan(
      {execution_->number_of(origin.node), origin.table, origin.kept, names, std::move(reasons)});
}

physical::SearchExtractor ScanInput::extractor() const {
  return physical::SearchExtractor(columns_.size() + key_leaves_.size());
}

Task<physical::PlanningContext> ScanInput::context(
    const physical::SearchExtractor& extractor) const {
  physical::PlanningContext context{.found = key_leaves_, .workers = &execution_->workers};
  execution_->dispatcher.narrow(context);
  for (const physical::Search& search : extractor.searches()) {
    text::Index& index = segment_.columns[search.column]->text_index(execution_->workers);
    text::DocumentSetPtr matches = co_await find_matches(search, index, execution_->dispatcher);
    context.found.push_back(physical::found_leaf(search, segment_, std::move(matches)));
  }
  co_return context;
}

void ScanInput::throw_error_of(u32 row, std::span<const ExprPtr> others) const {
  if (is_on_device_) throw gpu::for_failed_row();
  Batch batch{.rows = 1};
  for (size_t column = 0; column < segment_.columns.size(); ++column)
    batch.columns.push_back(segment_.decode(column, {&row, 1}));
  for (const ExprPtr& expr : conjuncts_of(conjunction_of(conditions_)))
    std::ignore = evaluate_or_throw(*expr, batch);
  for (const ExprPtr& expr : others) std::ignore = evaluate_or_throw(*expr, batch);
  throw std::logic_error(fmt::format("row {} was reported to fail, but does not", row));
}

}  // namespace sluice::exec
