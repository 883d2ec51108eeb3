#include "exec/join/lookup.h"

#include <numeric>

#include "base/error.h"
#include "base/stretches.h"
#include "exec/scan/select.h"
#include "function/rewrite.h"
#include "logical/columns.h"

namespace sluice::exec::join {
namespace {

// The one column with an entry for each row that these follow from.
ColumnPtr common_key(const Chunk& probe, const ColumnSet& columns) {
  ColumnPtr common;
  for (const ColumnId id : columns) {
    const ChunkColumn& column = probe.column(id);
    const ColumnPtr& key = column.key ? column.key : column.column;
    if (column.rows || key->remote() != nullptr || (common && common != key)) return nullptr;
    common = key;
  }
  return common;
}

// Each query goes over the codes, which must stay few beside the rows. They must be fewer still if
// it has to find their matches too, unless the join would otherwise leave a forced GPU.
bool has_few_codes(const ColumnPtr& key, const Chunk& probe, bool is_kept,
                   const Execution& execution) {
  constexpr u64 kAlwaysFewCodes = u64{1} << 17;
  constexpr u32 kRowsForEachCode = 16;
  if (!key || probe.origin.table == nullptr) return false;
  const u64 most = is_kept || execution.dispatcher.forces_gpu()
                       ? std::clamp<u64>(probe.rows, kAlwaysFewCodes, logical::kMostLookupCodes)
                       : std::min<u64>(probe.rows / kRowsForEachCode, logical::kMostLookupCodes);
  return key->encoding().last_code() < most;
}

// The codes that rows have, and a chunk with a row for each.
struct UsedCodes {
  RowNumbers codes;
  Chunk rows;
};

Task<UsedCodes> used_codes(const Chunk& probe, const ColumnSet& columns, ColumnPtr key,
                           Workers& workers) {
  UsedCodes used{.codes = key->used_codes(workers)};
  used.rows = {.rows = static_cast<u32>(used.codes->size()), .origin = {probe.origin.node}};
  const CodeWriter copy = [&](u32 first, std::span<u64> codes) {
    std::copy_n(&(*used.codes)[first], codes.size(), codes.begin());
  };
  for (const ColumnId id : columns) {
    ChunkColumn column{id, probe.column(id).column, used.codes};
    if (!probe.column(id).key) {
      column.rows = nullptr;
      column.column =
          co_await write_column(key->encoding(), used.rows.rows, key->exponents(), copy, workers);
    }
    used.rows.columns.push_back(std::move(column));
  }
  co_return used;
}

// A code that no row has takes its neighbour's entry. So it brings no NULL into the other side's
// columns, and no gap into a range of days or the like that a filter on them picks.
template <typename T>
Task<Buffer<T>> for_each_code(std::span<const T> entries, std::span<const u32> used,
                              const Column& key, Workers& workers) {
  Buffer<T> all(static_cast<size_t>(key.encoding().last_code()) + 1);
  const Stretches::Body fill = [&](size_t first, size_t count) {
    for (size_t at = first; at < first + count; ++at) {
      const size_t end = at + 1 < used.size() ? used[at + 1] : all.size();
      for (size_t code = at == 0 ? 0 : used[at]; code < end; ++code) all[code] = entries[at];
    }
  };
  co_await Stretches(used.size()).run(fill, workers);
  co_return all;
}

class Lookup {
 public:
  Lookup(const Chunk& probe, const Chunk& build, std::vector<ExprPtr> conditions,
         const logical::Node& node)
      : probe_(probe), build_(build), conditions_(std::move(conditions)), node_(node) {
    std::vector<ExprPtr> all = conditions_;
    if (const auto& test = node.as<logical::Join>()->test) all.push_back(as_condition(*test));
    read_ = logical::columns_in(all);
    own_ = logical::common(read_, node.inputs[0]->needed);
    key_ = common_key(probe, own_);
    if (key_ && is_kept()) origin_ = origin_of(all);
  }

  [[nodiscard]] const ColumnPtr& key() const { return key_; }
  [[nodiscard]] const ColumnSet& probe_columns() const { return own_; }

  // Null if the join is no lookup.
  Task<std::shared_ptr<Layout>> lay_out(Execution& execution) const {
    if (!has_few_codes(key_, probe_, origin_.has_value(), execution)) co_return nullptr;
    Layouts& layouts = execution.tables.layouts();
    std::shared_ptr<Layout> layout = origin_ ? layouts.find(*origin_) : nullptr;
    if (!layout) {
      layout = std::make_shared<Layout>();
      try {
        layout->rows = co_await match_codes(execution);
      } catch (const Error& error) {
        // Whether a live row has the key that fails shows only when rows are joined.
        if (error.kind() != ErrorKind::Data) throw;
      }
      if (origin_) layouts.add(*origin_, layout);
    }
    co_return layout->rows.empty() ? nullptr : layout;
  }

 private:
  // One that rests on other conditions would be of no use once a literal has moved.
  [[nodiscard]] bool is_kept() const {
    const auto is_key = [&](const ExprPtr& condition) {
      const auto found = logical::as_comparison(condition, own_, node_.inputs[1]->needed);
      return found && is_equality(*found);
    };
    return probe_.origin.kept && is_stored(build_) && !node_.as<logical::Join>()->test &&
           std::ranges::all_of(conditions_, is_key);
  }

  // A table may be joined to itself, so the two sides number their columns apart.
  [[nodiscard]] Layouts::Origin origin_of(std::span<const ExprPtr> conditions) const {
    std::vector<ColumnId> order = own_;
    std::ranges::set_difference(read_, own_, std::back_inserter(order));
    Layouts::Origin origin{.probe_columns = own_.size()};
    for (const ColumnId id : order)
      origin.columns.emplace_back(
          (logical::contains(own_, id) ? probe_ : build_).column(id).column);
    origin.columns.emplace_back(key_);
    for (const ExprPtr& condition : conditions) {
      origin.conditions.push_back(replace_inputs(condition, [&](const Expr& input) {
        return make_input(
            static_cast<size_t>(std::ranges::find(order, input.index) - order.begin()), input.type);
      }));
    }
    return origin;
  }

  Task<Buffer<u32>> match_codes(Execution& execution) const {
    Chunk unfiltered = build_;
    unfiltered.filters.clear();
    unfiltered.key_tests.clear();
    BuildSide side(std::move(unfiltered), conditions_, BuildSide::Wanted::OnlyMatch, node_,
                   execution);
    const UsedCodes used = co_await used_codes(probe_, own_, key_, execution.workers);
    const std::optional<Buffer<u32>> matches = co_await side.find_matches(used.rows);
    if (!matches) co_return Buffer<u32>();
    co_return co_await for_each_code<u32>(*matches, *used.codes, *key_, execution.workers);
  }

  const Chunk& probe_;
  const Chunk& build_;
  std::vector<ExprPtr> conditions_;
  const logical::Node& node_;
  ColumnSet read_;
  ColumnSet own_;
  ColumnPtr key_;
  std::optional<Layouts::Origin> origin_;
};

// An inner join may leave any of its conditions to the scan, so each key gets a try.
std::vector<std::vector<ExprPtr>> conditions_to_try(const Chunk& probe, const logical::Node& node) {
  const auto& join = *node.as<logical::Join>();
  if (join.kind != logical::JoinKind::Inner) return {join.conditions};
  std::vector<ColumnPtr> keys;
  std::vector<std::vector<ExprPtr>> tries;
  for (const ExprPtr& condition : join.conditions) {
    const auto found =
        logical::as_comparison(condition, node.inputs[0]->needed, node.inputs[1]->needed);
    const ColumnPtr key = found && is_equality(*found)
                              ? common_key(probe, logical::columns_in(found->left))
                              : nullptr;
    if (!key) continue;
    const auto place = static_cast<size_t>(std::ranges::find(keys, key) - keys.begin());
    if (place == keys.size()) keys.push_back(key);
    tries.resize(keys.size());
    tries[place].push_back(condition);
  }
  return tries;
}

void note_lookup(Chunk& probe, const logical::Node& node, Execution& execution) {
  ++probe.origin.lookups;
  execution.note_method(node, "a lookup in the scan");
}

// The column has a BOOLEAN for each code.
void require(Chunk& probe, ColumnPtr column, const ColumnPtr& key, Execution& execution) {
  const ColumnId id = execution.new_column();
  probe.columns.push_back({.id = id, .column = std::move(column), .key = key});
  probe.filters.push_back(make_input(id, TypeId::Boolean));
}

Task<Done> require_match(Chunk& probe, Layout& layout, const ColumnPtr& key, Execution& execution) {
  if (!layout.matched) {
    Buffer<u8> marks(layout.rows.size());
    std::ranges::transform(layout.rows, marks.begin(),
                           [](u32 row) { return row == kNoRow ? 0 : 1; });
    layout.is_complete = std::ranges::count(marks, 0) == 0;
    layout.matched = co_await Marker::as_column(marks, execution.workers);
  }
  if (!layout.is_complete) require(probe, layout.matched, key, execution);
  co_return Done{};
}

// A scan would test a filter on several columns of the build side for each of its own rows. This
// tests it once, and gives whether each code's match passes.
Task<Done> test_ahead(Chunk& probe, Chunk& build, const Layout& layout, const ColumnPtr& key,
                      Execution& execution) {
  Chunk tested = build;
  tested.key_tests.clear();
  std::erase_if(tested.filters,
                [](const ExprPtr& filter) { return logical::columns_in(filter).size() < 2; });
  if (tested.filters.empty() || execution.dispatcher.only_explains()) co_return Done{};
  std::optional<Buffer<u32>> rows;
  try {
    rows = co_await find_rows(tested, {}, {}, execution);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Data) throw;
    co_return Done{};
  }
  std::erase_if(build.filters, [&](const ExprPtr& filter) {
    return std::ranges::count(tested.filters, filter) != 0;
  });
  if (!rows) co_return Done{};
  Buffer<u8> passes(build.rows, 0);
  for (const u32 row : *rows) passes[row] = 1;
  const CodeWriter look_up = [&](u32 first, std::span<u64> codes) {
    std::ranges::transform(std::span(layout.rows).subspan(first, codes.size()), codes.begin(),
                           [&](u32 row) { return row == kNoRow ? 0 : passes[row]; });
  };
  const Encoding truths{.type = TypeId::Boolean, .max_code = 1};
  ColumnPtr column = co_await write_column(truths, static_cast<u32>(layout.rows.size()), {},
                                           look_up, execution.workers);
  require(probe, std::move(column), key, execution);
  co_return Done{};
}

}  // namespace

bool is_stored(const Chunk& build) {
  return build.origin.table != nullptr && build.origin.kept && build.origin.lookups == 0;
}

Task<bool> try_lookup(Chunk& probe, const Chunk& build, const logical::Node& node,
                      Execution& execution) {
  const auto& join = *node.as<logical::Join>();
  if (probe.origin.table == nullptr) co_return false;
  for (const std::vector<ExprPtr>& conditions : conditions_to_try(probe, node)) {
    const Lookup lookup(probe, build, conditions, node);
    const std::shared_ptr<Layout> layout = co_await lookup.lay_out(execution);
    if (!layout) continue;
    std::ranges::copy_if(
        join.conditions, std::back_inserter(probe.filters),
        [&](const ExprPtr& each) { return std::ranges::count(conditions, each) == 0; });
    Chunk added = build;
    co_await test_ahead(probe, added, *layout, lookup.key(), execution);
    std::ranges::copy(added.filters, std::back_inserter(probe.filters));
    std::ranges::copy(added.key_tests, std::back_inserter(probe.key_tests));
    added.keep(logical::united(node.needed, logical::columns_in(probe.filters)));
    for (ChunkColumn& column : added.columns) {
      ColumnPtr own = column.column;
      if (build.rows != 0) own = co_await fetch(column, execution.workers);
      own = co_await layout->of(own, execution.workers);
      column = {.id = column.id, .column = std::move(own), .key = lookup.key()};
    }
    if (join.kind == logical::JoinKind::Inner)
      co_await require_match(probe, *layout, lookup.key(), execution);
    probe.add(std::move(added.columns));
    note_lookup(probe, node, execution);
    co_return true;
  }
  co_return false;
}

Task<bool> try_mark_lookup(Chunk& probe, Marker& marker, const logical::Node& node,
                           Execution& execution) {
  const auto& join = *node.as<logical::Join>();
  const ColumnSet read = logical::common(logical::columns_read_by(node), node.inputs[0]->needed);
  const ColumnPtr key = common_key(probe, read);
  if (!has_few_codes(key, probe, false, execution)) co_return false;
  const UsedCodes used = co_await used_codes(probe, read, key, execution.workers);
  Buffer<u8> marks;
  try {
    marks = co_await marker.marks_of(used.rows);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Data) throw;
    co_return false;
  }
  marks = co_await for_each_code<u8>(marks, *used.codes, *key, execution.workers);
  const ColumnId id = join.kind == logical::JoinKind::Mark ? join.mark : execution.new_column();
  std::vector<ChunkColumn> added(1, {.id = id, .key = key});
  added[0].column = co_await Marker::as_column(marks, execution.workers);
  probe.add(std::move(added));
  const ExprPtr mark = make_input(id, TypeId::Boolean);
  if (join.kind != logical::JoinKind::Mark)
    probe.filters.push_back(
        join.kind == logical::JoinKind::Semi ? mark : make_call(Op::Not, TypeId::Boolean, {mark}));
  note_lookup(probe, node, execution);
  co_return true;
}

}  // namespace sluice::exec::join
