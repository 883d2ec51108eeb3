// The build side's live rows are written to the heap and indexed. Then for each chunk it tries:
//
//   a lookup          for a small stored table, whose layout the host keeps between queries
//   a probe           inside the chunk's scan, if a row can have one match at most, or if all that
//                     matters is whether it has any
//   a list of pairs   for the rest
//
// A build side that would not fit is taken a range of its key at a time.
#include "exec/device/join.h"

#include "exec/device/chunks.h"
#include "exec/device/pairs.h"
#include "exec/device/partitions.h"
#include "exec/join/hints.h"
#include "exec/join/lookup.h"
#include "function/binding/build.h"
#include "gpu/relations/build.h"
#include "logical/columns.h"

namespace sluice::exec::device {
namespace {

using logical::JoinKind;

// Without a key, every pair is tested.
constexpr u32 kMostRowsWithoutKey = 256;
// Each query goes over a lookup's entries on the host.
constexpr u32 kMostLookupRows = u32{1} << 20;

class DeviceJoiner {
 public:
  explicit DeviceJoiner(const Call& call)
      : call_(call), execution_(call.execution), join_(*call.node.as<logical::Join>()) {
    for (const ExprPtr& condition : join_.conditions) {
      const auto found = logical::as_comparison(condition, needed(0), needed(1));
      found&& is_equality(*found) ? keys_.push_back(*found) : others_.push_back(condition);
    }
    if (join_.test) keys_.push_back(*join_.test);
  }

  Task<bool> run() {
    Demand of_left{
        .hints = join::hints_for(0, call_), .rows = call_.demand.rows, .takes_device = true};
    Demand of_right{.hints = join::hints_for(1, call_),
                    .whole = Demand::Whole::IfIndexed,
                    .takes_device = true};
    std::optional<Chunk> left;
    if (join_.runs_left_first && !keys_.empty()) {
      left = co_await collect_left(of_left);
      left = co_await compact(*left, as_they_are(*left, needed(0)), execution_);
      if (left->rows == 0) co_return true;
      co_await add_hints(1, *left, of_right.hints);
    }
    build_ = co_await collect(call_.input(1), std::move(of_right), execution_);
    may_look_up_ = join_.expects_lookup && join_.has_right_columns() && !join_.preserves(1) &&
                   join::is_stored(build_) && !holds(build_) && build_.rows <= kMostLookupRows;
    if (!may_look_up_ && !keys_.empty() && !join_.test && !join_.keeps_left_order())
      partitions_ = co_await partition_by_key(build_, keys_[0], most_build_rows(), execution_);
    if (!may_look_up_ && partitions_.empty()) {
      // Nearly every row is likely to find its key in a whole table.
      const bool is_whole = join::is_stored(build_) && !build_.is_filtered();
      co_await index_build_side();
      if (indexed_.rows == 0 && !join_.preserves(0)) co_return true;
      if (!is_whole && !left) co_await add_hints(0, indexed_, of_left.hints);
    }
    // The build side's unmatched rows join the only chunk.
    if (join_.preserves(1)) left = co_await collect_left(of_left);
    const Consumer probe = [this](Chunk chunk) {
      return partitions_.empty() ? add(std::move(chunk)) : add_by_partition(std::move(chunk));
    };
    if (left) co_return co_await probe(std::move(*left));
    co_return co_await produce(call_.input(0), of_left, probe, execution_);
  }

 private:
  [[nodiscard]] const ColumnSet& needed(size_t side) const { return call_.input(side).needed; }
  [[nodiscard]] bool lists_matches() const { return join_.has_right_columns() || !others_.empty(); }
  // What is read of a side once its keys have matched.
  [[nodiscard]] ColumnSet payload() const {
    return logical::united(call_.node.needed, logical::columns_in(others_));
  }

  // It leaves half of the heap to the pairs and their readers.
  [[nodiscard]] u64 most_build_rows() const {
    constexpr u64 kIndexWords = 8;
    const gpu::Limits& limits = execution_.gpu().limits();
    u64 words = kIndexWords;
    for (const ChunkColumn& column : build_.columns)
      words += gpu::code_words(column.column->encoding());
    return std::min(limits.buffer_words(), limits.memory_bytes / 4) / 2 / words;
  }

  Task<Chunk> collect_left(Demand demand) {
    demand.whole = Demand::Whole::IfRoom;
    Chunk chunk = co_await collect(call_.input(0), std::move(demand), execution_);
    chunk.is_last = true;
    co_return co_await from_host(std::move(chunk), execution_);
  }

  // For one side, from the rows of the other.
  Task<Done> add_hints(size_t side, const Chunk& other, std::vector<KeyTest>& hints) {
    for (size_t at = 0; at < keys_.size() && !join_.preserves(side); ++at) {
      const ExprPtr column = join::key_of(keys_[at], side);
      if (column->op != Op::Input || column->type.is_real()) continue;
      KeyTest hint{.column = column->index,
                   .index = side == 0 && keys_.size() == 1 ? index_ : nullptr};
      if (!hint.index) {
        std::vector<ExprPtr> key(1,
                                 side == 0 ? indexed_keys_[at] : comparable(keys_[at].left, other));
        std::vector<bool> takes_null(1, keys_[at].op == Op::NotDistinct);
        hint.index =
            co_await index_of(other, std::move(key), std::move(takes_null), false, execution_);
      }
      hints.push_back(std::move(hint));
    }
    co_return Done{};
  }

  Task<Done> index_build_side() {
    indexed_ = co_await from_host(build_, execution_);
    std::vector<bool> nulls_are_equal;
    for (const logical::Comparison& key : keys_) {
      indexed_keys_.push_back(comparable(key.right, indexed_));
      nulls_are_equal.push_back(key.op == Op::NotDistinct);
    }
    if (lists_matches() || join_.test || keys_.size() > 1) {
      std::vector<logical::Computed> columns = as_they_are(indexed_, payload());
      for (ExprPtr& key : indexed_keys_) key = as_column(key, columns, execution_);
      indexed_ = co_await compact(std::move(indexed_), std::move(columns), execution_);
    }
    if (keys_.empty() && lists_matches() && indexed_.rows > kMostRowsWithoutKey)
      throw gpu::Refusal{gpu::Guard::Capacity, "it has no key, and many rows on both sides"};
    index_ = co_await index_of(indexed_, indexed_keys_, std::move(nulls_are_equal), lists_matches(),
                               execution_);
    execution_.note_method(call_.node, gpu::method_of(*index_));
    if (join_.test && join_.kind != JoinKind::Semi && index_->keys.back().encoding.null_code) {
      Chunk nulls = indexed_;
      nulls.filters.push_back(make_call(Op::IsNull, TypeId::Boolean, {indexed_keys_.back()}));
      has_null_key_ = co_await device::count_live_rows(nulls, execution_) != 0;
    }
    co_return Done{};
  }

  // A key that must be computed first ends the chunk's pipeline.
  Task<gpu::RowMap> probes_of(Chunk& chunk) {
    std::vector<ExprPtr> keys;
    for (const logical::Comparison& key : keys_) keys.push_back(comparable(key.left, chunk));
    if (std::ranges::any_of(keys, [](const ExprPtr& key) { return key->op != Op::Input; })) {
      std::vector<logical::Computed> columns = as_they_are(chunk, needed(0));
      for (ExprPtr& key : keys) key = as_column(key, columns, execution_);
      chunk = co_await compact(std::move(chunk), std::move(columns), execution_);
    }
    gpu::RowMap map{.index = index_};
    for (const ExprPtr& key : keys) {
      std::optional<gpu::ProbeKey> own = co_await probe_key(
          chunk.column(key->index), index_->keys[map.keys.size()], call_.workers());
      if (!own) throw gpu::Refusal{gpu::Guard::Precision, "its keys are too wide to compare"};
      map.keys.push_back(std::move(*own));
    }
    co_return map;
  }

  ExprPtr add_column(Chunk& chunk, ColumnPtr column) {
    ExprPtr input = make_input(execution_.new_column(), column->encoding().type);
    chunk.add({{input->index, std::move(column)}});
    return input;
  }

  // For IN, no match gives NULL if a comparison did.
  [[nodiscard]] ExprPtr mark_of(const ExprPtr& found, const Chunk& chunk) const {
    if (!join_.test || join_.kind == JoinKind::Semi || indexed_.rows == 0) return found;
    const ExprPtr left = logical::without_widening(join_.test->left);
    ExprPtr unknown = binding::null_of(TypeId::Boolean);
    if (!has_null_key_) {
      if (left->op == Op::Input && !chunk.column(left->index).column->encoding().null_code)
        return found;
      const ExprPtr is_null = make_call(Op::IsNull, TypeId::Boolean, {left});
      unknown = make_call(Op::And, TypeId::Boolean, {is_null, unknown});
    }
    return make_call(Op::Or, TypeId::Boolean, {found, unknown});
  }

  Task<Chunk> with_mark(Chunk chunk, ExprPtr found) {
    const ExprPtr mark = mark_of(found, chunk);
    if (join_.kind != JoinKind::Mark) {
      chunk.filters.push_back(join_.kind == JoinKind::Semi ? mark : binding::negation(mark));
    } else if (mark == found) {
      chunk.add({{join_.mark, chunk.column(found->index).column}});
    } else {
      std::vector<logical::Computed> columns = as_they_are(chunk, call_.node.needed);
      columns.push_back({join_.mark, mark});
      chunk = co_await compact(std::move(chunk), std::move(columns), execution_);
    }
    co_return chunk;
  }

  [[nodiscard]] bool probes_in_scan() const {
    if (!lists_matches()) return true;
    return !index_->ranges && !join_.preserves(1) && join_.has_right_columns() &&
           (join_.kind == JoinKind::Inner || others_.empty());
  }

  Task<Chunk> probe_in_scan(Chunk chunk, gpu::RowMap map) {
    ++chunk.origin.lookups;
    const ExprPtr found = add_column(chunk, gpu::has_entry_column(map, chunk.rows));
    if (!join_.has_right_columns()) co_return co_await with_mark(std::move(chunk), found);
    for (const logical::Computed& column : as_they_are(indexed_, payload())) {
      const ColumnPtr own = indexed_.column(column.id).column;
      chunk.add({{column.id, gpu::mapped_column(own, map, chunk.rows, join_.pads(1))}});
    }
    if (join_.kind == JoinKind::Inner) chunk.filters.push_back(found);
    chunk.filters.insert(chunk.filters.end(), others_.begin(), others_.end());
    co_return chunk;
  }

  Task<Chunk> list_pairs(Chunk chunk, gpu::RowMap map) {
    if (join_.kind == JoinKind::Single)
      throw gpu::Refusal{gpu::Guard::Divergence, "a subquery may give several rows"};
    std::vector<logical::Computed> columns = as_they_are(chunk, payload());
    if (!join_.preserves(0))
      chunk.filters.push_back(add_column(chunk, gpu::has_entry_column(map, chunk.rows)));
    const ColumnId entries =
        as_column(add_column(chunk, gpu::entry_column(map, chunk.rows)), columns, execution_)
            ->index;
    chunk = co_await compact(std::move(chunk), std::move(columns), execution_);
    chunk.origin.node = &call_.node;
    std::array sides = {chunk, indexed_};
    PairedRows paired = co_await PairedRows::list(std::move(sides), entries, *index_, execution_);
    if (join_.kind != JoinKind::Inner) co_await paired.keep_where(others_);
    if (!join_.has_right_columns()) {
      ColumnPtr matched = co_await paired.matched(0);
      const ExprPtr found = add_column(chunk, std::move(matched));
      co_return co_await with_mark(std::move(chunk), found);
    }
    const std::array preserved = {join_.preserves(0), join_.preserves(1)};
    co_await paired.add_unmatched(preserved);
    Chunk both = paired.combine(payload(), {join_.pads(0), join_.pads(1)});
    if (join_.kind == JoinKind::Inner) both.filters = others_;
    both.is_last = chunk.is_last;
    co_return both;
  }

  Task<bool> add(Chunk chunk) {
    bool is_looked_up = false;
    if (may_look_up_)
      is_looked_up = co_await join::try_lookup(chunk, build_, call_.node, execution_);
    if (!is_looked_up) {
      if (!index_) co_await index_build_side();
      chunk = co_await from_host(std::move(chunk), execution_);
      gpu::RowMap map = co_await probes_of(chunk);
      Task<Chunk> joined = probes_in_scan() ? probe_in_scan(std::move(chunk), std::move(map))
                                            : list_pairs(std::move(chunk), std::move(map));
      chunk = co_await joined;
    }
    chunk.keep(call_.node.needed);
    if (chunk.rows == 0) co_return true;
    co_return co_await call_.consume(std::move(chunk));
  }

  Task<bool> add_by_partition(Chunk chunk) {
    for (const Partition& filters : partitions_) {
      index_ = nullptr;
      indexed_ = {};
      indexed_keys_.clear();
      build_.filters.push_back(filters[1]);
      co_await index_build_side();
      build_.filters.pop_back();
      execution_.note_method(call_.node, "probed on the device, in partitions");
      if (indexed_.rows == 0 && !join_.preserves(0)) continue;
      Chunk own = chunk;
      own.filters.push_back(filters[0]);
      own.is_last &= &filters == &partitions_.back();
      if (!co_await add(std::move(own))) co_return false;
    }
    co_return true;
  }

  const Call& call_;
  Execution& execution_;
  const logical::Join& join_;
  std::vector<logical::Comparison> keys_;  // That of an IN comes last.
  std::vector<ExprPtr> others_;
  Chunk build_;
  bool may_look_up_ = false;
  std::vector<Partition> partitions_;
  Chunk indexed_;
  std::vector<ExprPtr> indexed_keys_;
  IndexPtr index_;
  bool has_null_key_ = false;
};

}  // namespace

bool can_join(const logical::Node& node) {
  const auto& join = *node.as<logical::Join>();
  if (join.kind == JoinKind::AsOf) return false;
  // Which rows make an IN's mark NULL would depend on the other conditions.
  if (join.test)
    return join.test->op == Op::Equal && (join.kind == JoinKind::Semi || join.conditions.empty());
  const size_t keys = join::equalities_of(node).size();
  if (join.kind == JoinKind::Single) return keys == join.conditions.size();
  return keys != 0 || node.inputs[1]->rows <= kMostRowsWithoutKey / 4.0;
}

Task<bool> run_join(Call call) {
  DeviceJoiner joiner(call);
  co_return co_await joiner.run();
}

}  // namespace sluice::exec::device
