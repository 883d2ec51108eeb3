#include "exec/aggregate/aggregate.h"

#include <numeric>

#include "exec/aggregate/arg_extremes.h"
#include "exec/aggregate/group_runner.h"
#include "exec/compute.h"
#include "exec/device/chunks.h"
#include "exec/device/groups.h"
#include "exec/scan/scan_input.h"
#include "exec/scan/select.h"
#include "function/rewrite.h"
#include "logical/columns.h"
#include "storage/encode/encode.h"

namespace sluice::exec {
namespace {

using Passes = std::optional<std::vector<physical::Pass>>;

ColumnSet sure_keys(const physical::Grouping& grouping) {
  std::vector<ExprPtr> keys = grouping.keys;
  const auto distinct = std::ranges::find_if(grouping.results, [](const AggregateCall& aggregate) {
    return aggregate.distinct && !aggregate.filter;
  });
  if (distinct != grouping.results.end()) keys.push_back(distinct->argument);
  std::erase_if(keys, [](const ExprPtr& key) { return key->op != Op::Input; });
  return logical::columns_in(keys);
}

// Text is sorted only for the aggregates that compare it.
Task<Chunk> compute_columns(const Chunk& chunk, const physical::SplitGrouping& split,
                            Workers& workers) {
  std::vector<const AggregateCall*> readers(split.columns.size());
  for (const AggregateCall& aggregate : split.grouping.aggregates) {
    for_aggregate_exprs(aggregate, [&](const ExprPtr& input) {
      if (input) readers[input->index] = &aggregate;
    });
  }
  Chunk computed{.rows = chunk.rows, .origin = {chunk.origin.node}};
  std::vector<ColumnPtr> keys;
  ExprList distinct;
  std::vector<size_t> first_places;
  for (size_t place = 0; place < readers.size(); ++place) {
    const ExprPtr& expr = split.columns[place];
    const AggregateKind kind =
        readers[place] != nullptr ? readers[place]->kind : AggregateKind::Count;
    const bool is_extreme = kind == AggregateKind::Min || kind == AggregateKind::Max;
    // A statistic has several sums of one argument. Text is computed to suit its reader.
    const size_t same = distinct.intern(expr);
    if (same == first_places.size()) first_places.push_back(place);
    if (readers[place] != nullptr && first_places[same] < place && !expr->type.is_bytes()) {
      computed.columns.push_back({place, computed.columns[first_places[same]].column});
      continue;
    }
    Task<ColumnPtr> made =
        is_extreme && expr->type.is_bytes()
            ? compute_contenders(chunk, expr, kind == AggregateKind::Min, keys, workers)
            : compute(chunk, expr, workers,
                      kind == AggregateKind::Count ? TextOrder::Any : TextOrder::Sorted);
    ColumnPtr column = co_await made;
    if (readers[place] == nullptr) keys.push_back(column);
    computed.columns.push_back({place, std::move(column)});
  }
  co_return computed;
}

// Feeds chunks to a `GroupRunner`.
class Grouper {
 public:
  // A text key of the only chunk comes out as its codes, which are quicker to merge and to sort.
  Grouper(GroupQuery query, GroupRunner::Goal goal, Execution& execution)
      : query_(std::move(query)),
        grouping_(query_.grouping),
        goal_(goal),
        execution_(execution),
        coded_(grouping_.keys.size()) {}

  Task<Done> run(std::vector<KeyTest> hints, bool feeds_device = false) {
    feeds_device_ = feeds_device;
    const Consumer add_chunk = [this](Chunk chunk) { return add(std::move(chunk)); };
    const auto needs_pass = [](const AggregateCall& own) {
      return own.distinct || own.needs_values();
    };
    const auto reads_on_host = [](const AggregateCall& own) {
      return own.kind == AggregateKind::Quantile;
    };
    const auto merges_slowly = [&](const AggregateCall& own) {
      return reads_on_host(own) ||
             (own.distinct && own.argument->type.is_bytes() && own.argument->op != Op::Input);
    };
    // A device is quick at a second pass of each segment, but the host merges what it finds.
    const bool is_worth_copying = may_use_gpu()
                                      ? std::ranges::any_of(grouping_.aggregates, merges_slowly)
                                      : std::ranges::any_of(grouping_.aggregates, needs_pass);
    Demand::Whole whole = is_worth_copying ? Demand::Whole::IfRoom : Demand::Whole::IfManyKeys;
    if (goal_ != GroupRunner::Goal::Rows) whole = Demand::Whole::No;
    physical::Grouping own = grouping_;
    std::vector<ExprPtr> readers = {own.filter};
    physical::for_grouping_exprs(own, [&](const ExprPtr& expr) { readers.push_back(expr); });
    const Demand demand{.hints = std::move(hints),
                        .whole = whole,
                        .takes_device = std::ranges::none_of(grouping_.aggregates, reads_on_host),
                        .sure_keys = sure_keys(grouping_),
                        .readers = readers,
                        .groups = &most_groups_};
    co_await produce(query_.input(), demand, add_chunk, execution_);
    co_return Done{};
  }

  GroupRunner& runner() {
    return runner_ ? *runner_
                   : runner_.emplace(query_, goal_, execution_.dispatcher, execution_.workers);
  }

  Task<std::vector<Batch>> take_rows() {
    if (execution_.dispatcher.only_explains()) co_return std::vector<Batch>(1);
    if (on_device) co_return co_await device::to_batches(std::move(*on_device), query_, execution_);
    co_return co_await runner().take_rows();
  }

  // In place of the runner's groups.
  std::optional<Chunk> on_device;

  // Null unless the key at that place came out as codes.
  [[nodiscard]] const Encoding* encoding_of(size_t place) const {
    return place < coded_.size() && coded_[place] ? &coded_[place].value() : nullptr;
  }

 private:
  [[nodiscard]] bool may_use_gpu() const {
    return has_arg_extremes(grouping_) ? execution_.insists_on_gpu()
                                       : execution_.dispatcher.may_use_gpu();
  }

  // Sorting by codes is sorting by values, but nothing can be computed with them.
  void choose_coded_keys(const physical::Grouping& own, const Segment& segment) {
    std::vector<ExprPtr> calls = exprs_of(query_.order);
    std::erase_if(calls, [](const ExprPtr& expr) { return expr->op == Op::Input; });
    calls.push_back(query_.having);
    const ColumnSet computed_with = logical::columns_in(calls);
    for (size_t key = 0; key < own.keys.size(); ++key) {
      if (own.keys[key]->op != Op::Input || logical::contains(computed_with, key)) continue;
      const Encoding& encoding = segment.columns[own.keys[key]->index]->encoding();
      if (!encoding.dictionary || !encoding.is_sorted) continue;
      coded_[key] = encoding;
      query_.grouping.keys[key] = make_input(key, TypeId::BigInt);
      for (SortKey& sorted : query_.order) {
        if (sorted.expr->op == Op::Input && sorted.expr->index == key)
          sorted.expr = query_.grouping.keys[key];
      }
    }
  }

  Task<Done> run_passes(Passes passes, const physical::Grouping& own, const ScanInput& input,
                        bool is_only) {
    if (is_only && passes.value().size() == 1 && execution_.uses_device()) {
      on_device = co_await device::group(query_, passes->front(), feeds_device_, execution_);
      if (on_device) co_return Done{};
    }
    if (is_only) choose_coded_keys(own, input.segment());
    for (physical::Pass& pass : passes.value()) {
      for (size_t key = 0; key < coded_.size(); ++key) {
        if (coded_[key]) pass.keys[key].encoding = as_codes(pass.keys[key].encoding);
      }
    }
    if (const auto failed_row = co_await runner().add(*passes, is_only))
      input.throw_error_of(*failed_row, physical::split_grouping(own).columns);
    if (has_arg_extremes(own) && runner().most_found() > kMostExtremes)
      execution_.dispatcher.device_plan().rule_out();
    most_groups_ = runner().most_merged();
    const u64 group_bytes = 24 * (1 + grouping_.keys.size() + grouping_.aggregates.size());
    execution_.require_room(query_.input(), most_groups_ * group_bytes);
    co_return Done{};
  }

  // What must be done to a chunk before it is grouped, if anything.
  enum class Next : u8 { Nothing, Compact, Select, Compute };

  [[nodiscard]] Next next_for(const Chunk& chunk, std::span<const physical::Pass> passes,
                              bool is_only) {
    // How many rows pass a probe is unknown, and a large table must be sized by that.
    constexpr u64 kFewSlots = u64{1} << 20;
    if (chunk.is_filtered() && device::holds(chunk) && !passes[0].program.slots(kFewSlots))
      return Next::Compact;
    if (execution_.dispatcher.forces_gpu()) return Next::Nothing;
    if (is_only && runner().wants_plain_columns(passes)) return Next::Compute;
    if (may_use_gpu()) return Next::Nothing;
    // Each pass would evaluate such a filter again.
    const auto is_call = [](const ExprPtr& filter) { return filter->op != Op::Input; };
    const bool repeats =
        passes.size() > 1 && std::ranges::any_of(passes[0].program.scan.filters, is_call);
    return repeats ? Next::Select : Next::Nothing;
  }

  Task<Next> try_to_group(const Chunk& chunk, physical::Grouping own, bool is_only,
                          bool is_computed) {
    std::vector<ExprPtr> exprs;
    physical::for_grouping_exprs(own, [&](const ExprPtr& expr) { exprs.push_back(expr); });
    const ScanInput input = co_await ScanInput::of(chunk, std::move(exprs), execution_);
    physical::for_grouping_exprs(own, [&](ExprPtr& expr) { expr = input.over_segment(expr); });
    own.filter = input.filter();
    physical::SearchExtractor extractor = input.extractor();
    const physical::Grouping searched = extractor.extract(own);
    physical::PlanningContext context = co_await input.context(extractor);
    context.is_only_segment = is_only;
    context.may_use_gpu = may_use_gpu();
    const std::function make = [&] {
      return physical::plan_grouping(searched, input.segment(), context);
    };
    Passes passes = co_await plan_on(context, make);
    if (!passes && !is_computed) {
      execution_.dispatcher.require_host(physical::why_not_codable(own, input.segment()));
      co_return Next::Compute;
    }
    if (const Next next = is_computed ? Next::Nothing : next_for(chunk, *passes, is_only);
        next != Next::Nothing)
      co_return next;
    if (!context.may_use_gpu && has_arg_extremes(own)) {
      execution_.dispatcher.require_host(
          {physical::Guard::Capacity, "arg_min and arg_max take one scan only on the CPU"});
    }
    co_await run_passes(std::move(passes), own, input, is_only);
    co_return Next::Nothing;
  }

  Task<bool> add(Chunk chunk) {
    const bool is_only =
        goal_ == GroupRunner::Goal::Rows && !std::exchange(has_begun_, true) && chunk.is_last;
    Next next = co_await try_to_group(chunk, grouping_, is_only, false);
    if (next == Next::Compact) {
      std::vector<logical::Computed> columns = device::as_they_are(chunk, query_.input().needed);
      chunk = co_await device::compact(std::move(chunk), std::move(columns), execution_);
      if (chunk.rows == 0) co_return true;
      next = co_await try_to_group(chunk, grouping_, is_only, false);
    }
    if (next == Next::Nothing) co_return true;
    chunk = co_await select(std::move(chunk), {}, {}, query_.input().needed, execution_);
    if (chunk.rows == 0) co_return true;
    if (next == Next::Select) next = co_await try_to_group(chunk, grouping_, is_only, false);
    if (next == Next::Nothing) co_return true;
    const physical::SplitGrouping split = physical::split_grouping(grouping_);
    const Chunk computed = co_await compute_columns(chunk, split, execution_.workers);
    co_await try_to_group(computed, split.grouping, is_only, true);
    co_return true;
  }

  GroupQuery query_;
  const physical::Grouping grouping_;  // With the keys' own types.
  GroupRunner::Goal goal_;
  Execution& execution_;
  std::vector<std::optional<Encoding>> coded_;
  std::optional<GroupRunner> runner_;
  bool feeds_device_ = false;
  bool has_begun_ = false;
  size_t most_groups_ = 0;
};

Task<ColumnPtr> column_of_codes(std::span<const Batch> pieces, size_t place,
                                const Encoding& encoding, Workers& workers) {
  std::vector<u32> starts{0};
  for (const Batch& piece : pieces) starts.push_back(starts.back() + static_cast<u32>(piece.rows));
  Codes codes = Codes::recycled(encoding.width(), starts.back());
  const Workers::Body write = [&](size_t index, unsigned) {
    Buffer<u64> own(pieces[index].rows);
    as_codes(encoding).encode(pieces[index].columns[place], own);
    codes.write(starts[index], own);
  };
  co_await workers.run(pieces.size(), write);
  co_return std::make_shared<Column>(encoding, std::move(codes), ExponentRange{}, workers);
}

Task<ColumnPtr> column_of_values(std::span<Batch> pieces, size_t place, Workers& workers) {
  std::vector<ColumnPtr> encoded(pieces.size());
  const Workers::Body encode = [&](size_t index, unsigned) {
    encoded[index] = encode_column(std::exchange(pieces[index].columns[place], {}), workers);
  };
  co_await workers.run(pieces.size(), encode);
  co_return concatenate(encoded, workers);
}

}  // namespace

Task<std::vector<Batch>> group_rows(GroupQuery query, Execution& execution) {
  co_await narrow_arg_extremes(query, execution);
  Grouper grouper(std::move(query), GroupRunner::Goal::Rows, execution);
  co_await grouper.run({});
  std::vector<Batch> pieces = co_await grouper.take_rows();
  const Workers::Body decode = [&](size_t index, unsigned) {
    for (size_t place = 0; Vector& values : pieces[index].columns) {
      const Encoding* const encoding = grouper.encoding_of(place++);
      if (encoding == nullptr) continue;
      Buffer<u64> codes(values.size());
      as_codes(*encoding).encode(values, codes);
      values = encoding->decode(codes);
    }
  };
  co_await for_pieces(pieces, decode, execution.workers);
  co_return pieces;
}

Task<physical::Merger> partial_groups(GroupQuery query, Execution& execution) {
  Grouper grouper(std::move(query), GroupRunner::Goal::PartialGroups, execution);
  co_await grouper.run({});
  co_return grouper.runner().take_partial_groups();
}

Task<bool> run_aggregate(Call call) {
  const bool is_ranked = call.demand.top && !call.demand.order.empty();
  GroupQuery query = is_ranked ? GroupQuery::of(call.node, call.demand.order, call.demand.top)
                               : GroupQuery::of(call.node);
  co_await narrow_arg_extremes(query, call.execution);
  Grouper grouper(query, GroupRunner::Goal::Rows, call.execution);
  co_await grouper.run(hints_through(call.demand.hints, query.node->as<logical::Aggregate>()->keys),
                       call.demand.takes_device);
  if (grouper.on_device) {
    Chunk chunk = std::move(*grouper.on_device);
    std::vector<ChunkColumn> columns = std::exchange(chunk.columns, {});
    for (size_t place = 0; const logical::TypedColumn& column : query.columns())
      columns[place++].id = column.id;
    chunk.add(std::move(columns));
    if (const auto* const having = call.node.as<logical::Filter>())
      chunk.filters = having->conditions;
    co_return co_await call.emit(std::move(chunk));
  }
  std::vector<Batch> pieces = co_await grouper.take_rows();
  std::erase_if(pieces, [](const Batch& piece) { return piece.rows == 0; });

  for (std::span<Batch> rest = pieces; !rest.empty();) {
    Chunk chunk;
    size_t count = 0;
    while (count < rest.size() && chunk.rows + rest[count].rows <= kSegmentRows)
      chunk.rows += static_cast<u32>(rest[count++].rows);
    std::vector<ChunkColumn> columns;
    for (size_t place = 0; const logical::TypedColumn& column : query.columns()) {
      if (logical::contains(call.node.needed, column.id)) {
        const Encoding* const encoding = grouper.encoding_of(place);
        Task<ColumnPtr> made =
            encoding != nullptr
                ? column_of_codes(rest.first(count), place, *encoding, call.workers())
                : column_of_values(rest.first(count), place, call.workers());
        ColumnPtr values = co_await made;
        columns.push_back({column.id, std::move(values)});
      }
      ++place;
    }
    std::ranges::fill(rest.first(count), Batch{});
    rest = rest.subspan(count);
    chunk.add(std::move(columns));
    chunk.is_last = rest.empty();
    if (!co_await call.emit(std::move(chunk))) co_return false;
  }
  co_return true;
}

}  // namespace sluice::exec
