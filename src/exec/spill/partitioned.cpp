#include "exec/spill/partitioned.h"

#include <deque>

#include "exec/join/hints.h"
#include "exec/scan/select.h"
#include "exec/spill/external_sort.h"
#include "exec/spill/partitioning.h"
#include "exec/spill/spilled_rows.h"
#include "logical/columns.h"

namespace sluice::exec::spill {
namespace {

using Blocks = std::vector<SpilledRows::Block>;

constexpr u32 kPartitions = 64;
// A partition that is still too large then has a hot key, which no hash divides.
constexpr u32 kMostLevels = 2;

u64 weight_of_blocks(const Blocks& blocks) {
  u64 weight = 0;
  for (const SpilledRows::Block& block : blocks) weight += block.weight;
  return weight;
}

// The same operator over other inputs.
logical::NodePtr copy_over(const logical::Node& node, std::vector<logical::NodePtr> inputs,
                           std::optional<ColumnId> numbers) {
  logical::NodePtr copy = logical::make_node(node.op);
  copy->needed = numbers ? logical::united(node.needed, {*numbers}) : node.needed;
  if (node.is<logical::Filter>()) {
    copy->inputs.push_back(copy_over(*node.inputs[0], std::move(inputs), numbers));
  } else {
    copy->inputs = std::move(inputs);
  }
  if (auto* const join = copy->as<logical::Join>())
    join->expects_lookup = join->runs_left_first = false;
  return copy;
}

class Partitions {
 public:
  // The first input's rows get `numbers`, if that is set.
  Partitions(const Call& call, u64 room, u32 level, std::optional<ColumnId> numbers = {})
      : call_(call),
        keyed_(call.node.without_having()),
        room_(room),
        level_(level),
        numbers_(numbers),
        inputs_(keyed_.inputs.size()) {}

  Task<bool> run() {
    for (size_t side = 0; side < inputs_.size(); ++side) co_await write_input(side);
    for (u32 next = 0; next < kPartitions;) {
      std::vector<Blocks> batch(inputs_.size());
      do {
        for (size_t side = 0; side < inputs_.size(); ++side)
          std::ranges::copy(inputs_[side].partitions[next], std::back_inserter(batch[side]));
        ++next;
      } while (next < kPartitions &&
               weight_of_blocks(batch.back()) + weight_of_blocks(inputs_.back().partitions[next]) <=
                   room_);
      if (!co_await run_batch(std::move(batch))) co_return false;
    }
    co_return true;
  }

 private:
  struct Input {
    SpilledRows rows;
    std::array<Blocks, kPartitions> partitions;
    Blocks witnesses;  // Every batch has these too.
  };

  Task<Done> write_input(size_t side) {
    const std::vector<ExprPtr> keys = partition_keys(keyed_)[side];
    Demand demand;
    if (const auto* const grouping = keyed_.as<logical::Aggregate>())
      demand.hints = hints_through(call_.demand.hints, grouping->keys);
    if (keyed_.is<logical::Join>()) demand.hints = join::hints_for(side, call_);
    u64 next = 0;
    Input& input = inputs_[side];
    const Consumer write = [&](Chunk chunk) -> Task<bool> {
      if (side == 0 && numbers_) co_await number_rows(chunk, *numbers_, next, call_.workers());
      if (side == 1 && needs_witnesses(keyed_)) co_await add_witnesses(chunk, keys[0]);
      const std::vector<RowNumbers> lists =
          co_await partition_rows(chunk, keys, kPartitions, level_, call_.workers());
      const Blocks blocks = co_await input.rows.write(chunk, lists, call_.workers());
      for (u32 at = 0; at < kPartitions; ++at) {
        if (blocks[at].bytes != 0) input.partitions[at].push_back(blocks[at]);
      }
      co_return true;
    };
    co_await produce_evenly(*keyed_.inputs[side], demand, room_, write, call_.execution);
    co_return Done{};
  }

  // Any row, and then one whose key is NULL.
  Task<Done> add_witnesses(const Chunk& chunk, ExprPtr key) {
    Input& input = inputs_[1];
    for (size_t found = input.witnesses.size(); found < 2; ++found) {
      Chunk one = chunk;
      if (found == 1) one.filters.push_back(make_call(Op::IsNull, TypeId::Boolean, {key}));
      one = co_await live_rows(std::move(one), keyed_.inputs[1]->needed, call_.execution);
      if (one.rows == 0) break;
      const std::vector<RowNumbers> first(1, std::make_shared<Buffer<u32>>(1, 0));
      input.witnesses.push_back((co_await input.rows.write(one, first, call_.workers()))[0]);
    }
    co_return Done{};
  }

  Task<bool> read_input(size_t side, const Blocks& blocks, Call call) const {
    for (size_t next = 0; next < blocks.size();) {
      const size_t first = next;
      for (u64 weight = 0; next < blocks.size() && (next == first || weight < room_); ++next)
        weight += blocks[next].weight;
      Chunk chunk = co_await inputs_[side].rows.read(std::span(blocks).subspan(first, next - first),
                                                     call.workers());
      chunk.is_last = next == blocks.size();
      chunk.origin.streamed = true;
      if (!co_await call.emit(std::move(chunk))) co_return false;
    }
    co_return true;
  }

  Task<bool> run_batch(std::vector<Blocks> batch) {
    if (std::ranges::all_of(batch, &Blocks::empty)) co_return true;
    std::deque<StandIn> stand_ins;
    std::vector<logical::NodePtr> inputs;
    for (size_t side = 0; side < batch.size(); ++side) {
      std::ranges::copy(inputs_[side].witnesses, std::back_inserter(batch[side]));
      const auto read = [&, side](Call own) { return read_input(side, batch[side], own); };
      inputs.push_back(stand_ins
                           .emplace_back(*keyed_.inputs[side], call_.execution, read,
                                         side == 0 ? numbers_ : std::nullopt)
                           .make_node());
    }
    const logical::NodePtr copy = copy_over(call_.node, std::move(inputs), numbers_);
    const Consumer pass_on = [this](Chunk chunk) {
      chunk.is_last = false;
      chunk.origin.streamed = true;
      return call_.emit(std::move(chunk));
    };
    const Demand demand;
    const Call own{*copy, demand, pass_on, call_.execution};
    if (level_ + 1 == kMostLevels) co_return co_await run_operator(own);
    if (const std::optional<bool> wants_more = co_await try_in_memory(own, 2 * room_))
      co_return *wants_more;
    Partitions finer(own, room_, level_ + 1);
    co_return co_await finer.run();
  }

  const Call& call_;
  const logical::Node& keyed_;
  u64 room_;
  u32 level_;
  std::optional<ColumnId> numbers_;
  std::deque<Input> inputs_;  // The last is the one that the operator holds.
};

Task<bool> run_partitions(Call call, u64 room, std::optional<ColumnId> numbers) {
  Partitions partitions(call, room, 0, numbers);
  co_return co_await partitions.run();
}

Task<bool> run_in_order(Call call, u64 room) {
  const ColumnId numbers = call.execution.new_column();
  const Execution::Producer unordered = [&](Call own) {
    return run_partitions({call.node, call.demand, own.consume, own.execution}, room / 2, numbers);
  };
  const StandIn output(call.node, call.execution, unordered, numbers);
  const logical::NodePtr input = output.make_node();
  std::vector<SortKey> order(1, {make_input(numbers, TypeId::BigInt)});
  co_return co_await sort_externally(call, *input, std::move(order), room / 2);
}

}  // namespace

StandIn::StandIn(const logical::Node& like, Execution& execution, Execution::Producer producer,
                 std::optional<ColumnId> numbers)
    : execution_(execution), table_{execution.new_column(), logical::needed_columns(like)} {
  if (numbers) table_.columns.push_back({*numbers, TypeId::BigInt});
  execution.stand_ins.emplace(table_.name, std::move(producer));
}

StandIn StandIn::of(const logical::Node& node, Execution& execution) {
  return {node, execution,
          [&node](Call own) { return produce(node, own.demand, own.consume, own.execution); }};
}

logical::NodePtr StandIn::make_node() const {
  logical::NodePtr node = logical::make_node(table_);
  for (const logical::TypedColumn& column : table_.columns) node->needed.push_back(column.id);
  std::ranges::sort(node->needed);
  return node;
}

Task<std::optional<bool>> try_in_memory(Call call, u64 room) {
  bool has_given = false;
  const Consumer note = [&](Chunk chunk) {
    has_given = true;
    return call.consume(std::move(chunk));
  };
  const Call noted{call.node, call.demand, note, call.execution};
  const Execution::Room own(call.execution, call.node.without_having(), room);
  try {
    co_return co_await run_operator(noted);
  } catch (const OverMemoryLimit&) {
    if (has_given) throw;
  }
  co_return std::nullopt;
}

Task<bool> run_partitioned(Call call, u64 room) {
  const auto* const join = call.node.as<logical::Join>();
  const bool keeps_order =
      call.node.is<logical::Window>() || (join != nullptr && join->keeps_left_order());
  return keeps_order ? run_in_order(call, room) : run_partitions(call, room, std::nullopt);
}

}  // namespace sluice::exec::spill
