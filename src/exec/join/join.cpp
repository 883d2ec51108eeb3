// A join holds its right side, the build side, and takes the left a chunk at a time. The keys of
// whichever runs first become a filter in the scans of the other. Then for each chunk it tries:
//
//   a test of keys    a semi or anti join by one column is only another filter
//   a lookup          adds columns by the codes of a key, inside the scan
//   a probe           finds each live row's matches, on the CPU

#include "exec/device/join.h"
#include "base/error.h"
#include "base/stretches.h"
#include "exec/compute.h"
#include "exec/join/hints.h"
#include "exec/join/lookup.h"
#include "exec/join/pair_join.h"
#include "exec/scan/key_tests.h"
#include "exec/scan/select.h"
#include "function/binding/build.h"
#include "logical/columns.h"

namespace sluice::exec {
namespace {

using join::key_of;
using logical::JoinKind;

class Joiner {
 public:
  explicit Joiner(const Call& call)
      : call_(call),
        execution_(call.execution),
        join_(*call.node.as<logical::Join>()),
        keys_(join::equalities_of(call.node)) {}

  Task<bool> run() {
    Demand of_left{.hints = join::hints_for(0, call_), .rows = call_.demand.rows};
    Demand of_right{.hints = join::hints_for(1, call_), .whole = Demand::Whole::IfIndexed};
    if (join_.runs_left_first && !keys_.empty() && !execution_.dispatcher.forces_gpu())
      co_return co_await run_left_first(std::move(of_left), std::move(of_right));
    build_ = co_await collect(call_.input(1), std::move(of_right), execution_);
    // A lookup applies the build side's filters in the scan, and needs nothing of it before.
    if (!join_.expects_lookup || !join::is_stored(build_)) {
      co_await filter_build_side();
      if (build_.rows == 0 && !join_.preserves(0) && !only_explains()) co_return true;
      co_await add_own_hints(0, build_, of_left.hints);
    }
    const Consumer probe = [this](Chunk chunk) { return add(std::move(chunk)); };
    if (!co_await produce(call_.input(0), of_left, probe, execution_)) co_return false;
    if (!join_.preserves(1) || only_explains()) co_return true;
    co_return co_await pairs().finish();
  }

 private:
  [[nodiscard]] const ColumnSet& needed(size_t side) const { return call_.input(side).needed; }
  [[nodiscard]] bool only_explains() const { return execution_.dispatcher.only_explains(); }

  // For one side, from the rows of the other. A key that is fetched for this stays so.
  Task<Done> add_own_hints(size_t side, Chunk& other, std::vector<KeyTest>& hints) {
    for (const logical::Comparison& key : keys_) {
      if (join_.preserves(side) || other.rows == 0 || key_of(key, side)->op != Op::Input ||
          key_of(key, 1 - side)->op != Op::Input)
        continue;
      ChunkColumn& column =
          *std::ranges::find(other.columns, key_of(key, 1 - side)->index, &ChunkColumn::id);
      ColumnPtr fetched = co_await fetch(column, call_.workers());
      column = {column.id, fetched};
      hints.push_back({key_of(key, side)->index, std::move(fetched), key.op == Op::NotDistinct});
    }
    co_return Done{};
  }

  Task<Done> filter_build_side() {
    if (!build_.is_filtered()) co_return Done{};
    build_ = co_await live_rows(std::move(build_), needed(1), execution_);
    build_.origin.table = nullptr;
    if (build_.rows == 0) build_ = empty_chunk(call_.input(1), call_.workers());
    co_return Done{};
  }

  Task<bool> run_left_first(Demand of_left, Demand of_right) {
    Chunk left = co_await collect(call_.input(0), std::move(of_left), execution_);
    left = co_await live_rows(std::move(left), needed(0), execution_);
    if (left.rows == 0 && !only_explains()) co_return true;
    co_await add_own_hints(1, left, of_right.hints);
    build_ = co_await collect(call_.input(1), std::move(of_right), execution_);
    co_await filter_build_side();
    if (left.rows == 0) co_return true;
    left.is_last = true;
    co_return co_await add(std::move(left));
  }

  // The one equality of a semi or an anti join, if it has a column on its left.
  [[nodiscard]] const logical::Comparison* only_key() const {
    if (join_.kind != JoinKind::Semi && join_.kind != JoinKind::Anti) return nullptr;
    const logical::Comparison* key = nullptr;
    if (!join_.test && join_.conditions.size() == 1 && keys_.size() == 1) key = keys_.data();
    if (join_.test && join_.conditions.empty() && join_.test->op == Op::Equal) key = &*join_.test;
    return key != nullptr && key_of(*key, 0)->op == Op::Input ? key : nullptr;
  }

  Task<bool> try_key_test(Chunk& chunk) {
    const logical::Comparison* const key = only_key();
    if (key == nullptr) co_return false;
    if (build_.rows == 0) {
      if (only_explains())
        execution_.note_method(call_.node, "a bitmap in the scan, if the keys allow");
      if (join_.kind == JoinKind::Semi && !only_explains()) chunk.rows = 0;
      co_return true;
    }
    if (!tested_keys_) tested_keys_ = co_await compute(build_, key_of(*key, 1), call_.workers());
    KeyTest test{key_of(*key, 0)->index, tested_keys_, key->op == Op::NotDistinct,
                 KeyTest::Kind::Among};
    if (join_.kind == JoinKind::Anti)
      test.kind = join_.test ? KeyTest::Kind::NotAmong : KeyTest::Kind::Unmatched;
    if (join_.test && tested_keys_->nulls() != 0) {
      chunk.rows = 0;
      co_return true;
    }
    if (!can_apply(test, chunk)) co_return false;
    std::erase_if(chunk.key_tests, [&](const KeyTest& hint) {
      return hint.kind == KeyTest::Kind::Hint && hint.keys == test.keys &&
             hint.column == test.column;
    });
    chunk.key_tests.push_back(std::move(test));
    execution_.note_method(call_.node, "a bitmap in the scan");
    co_return true;
  }

  join::Marker& marker() {
    return marker_ ? *marker_ : marker_.emplace(build_, call_.node, execution_);
  }
  join::PairJoin& pairs() { return pairs_ ? *pairs_ : pairs_.emplace(build_, call_); }

  // Whether the join has become a part of the chunk's scan.
  Task<bool> try_in_scan(Chunk& chunk) {
    if (join_.preserves(1)) co_return false;
    const bool is_known = !only_explains() || join::is_stored(build_);
    if (join_.has_right_columns()) {
      if (!is_known) co_return false;
      co_return co_await join::try_lookup(chunk, build_, call_.node, execution_);
    }
    if (co_await try_key_test(chunk)) co_return true;
    if (!is_known) co_return false;
    co_return co_await join::try_mark_lookup(chunk, marker(), call_.node, execution_);
  }

  Task<bool> add(Chunk chunk) {
    if (co_await try_in_scan(chunk)) {
      chunk.keep(call_.node.needed);
      if (chunk.rows == 0) co_return true;
      co_return co_await call_.consume(std::move(chunk));
    }
    if (join_.expects_lookup) {
      co_await filter_build_side();
      std::vector<KeyTest> hints;
      co_await add_own_hints(0, build_, hints);
      add_hints(chunk, hints);
    }
    if (!std::exchange(has_probed_, true))
      execution_.dispatcher.announce_if_forced("a join", "it is no join by equal keys");
    if (only_explains()) {
      const bool on_device = execution_.dispatcher.forces_gpu() && device::can_join(call_.node);
      execution_.note_method(call_.node, on_device ? "probed on the device" : "probed on the CPU");
    }
    chunk = co_await live_rows(std::move(chunk), needed(0), execution_);
    if (chunk.rows == 0 || only_explains()) co_return true;
    const bool adds_constants = build_.rows == 1 && join_.conditions.empty() && !join_.test &&
                                join_.has_right_columns() && !join_.preserves(1);
    if (!join_.keeps_left_order() && !adds_constants) co_return co_await pairs().probe(chunk);
    const bool is_last = chunk.is_last;
    Task<Chunk> joined = adds_constants              ? with_only_row(std::move(chunk))
                         : join_.has_right_columns() ? with_only_match(std::move(chunk))
                                                     : with_mark(std::move(chunk));
    chunk = co_await joined;
    chunk.is_last = is_last;
    co_return co_await call_.emit(std::move(chunk));
  }

  // Such as a total that each row is divided by.
  Task<Chunk> with_only_row(Chunk chunk) {
    std::vector<logical::Computed> constants;
    for (const ChunkColumn& column : build_.columns) {
      if (!logical::contains(call_.node.needed, column.id)) continue;
      const ColumnPtr one = co_await fetch(column, call_.workers());
      constants.push_back({column.id, make_constant(one->decode(0, 1))});
    }
    execution_.note_method(call_.node, "one row, as constants");
    co_await project(chunk, constants, call_.workers());
    chunk.keep(call_.node.needed);
    co_return chunk;
  }

  Task<Chunk> with_only_match(Chunk chunk) {
    // An ASOF join's first match is the nearest.
    using enum join::BuildSide::Wanted;
    const auto wanted = join_.kind == JoinKind::AsOf ? AnyMatch : OnlyMatch;
    if (!single_) single_.emplace(build_, join_.conditions, wanted, call_.node, execution_);
    std::optional<Buffer<u32>> matches = co_await single_->find_matches(chunk);
    if (!matches) fail_as_several_rows();
    const join::Pairs found{nullptr, std::make_shared<Buffer<u32>>(std::move(*matches))};
    const std::array pads = {false, true};
    co_return co_await single_->combine(std::move(chunk), found, call_.node.needed, pads);
  }

  Task<Chunk> with_mark(Chunk chunk) {
    const Buffer<u8> marks = co_await marker().marks_of(chunk);
    chunk.keep(call_.node.needed);
    if (join_.kind == JoinKind::Mark) {
      std::vector<ChunkColumn> added(1, {join_.mark});
      added[0].column = co_await join::Marker::as_column(marks, call_.workers());
      chunk.add(std::move(added));
      co_return chunk;
    }
    const u8 wanted = join_.kind == JoinKind::Semi ? join::Marker::kTrue : join::Marker::kFalse;
    const auto stays = [marks = marks.data(), wanted](size_t row) { return marks[row] == wanted; };
    Buffer<u32> rows = co_await places_where(marks.size(), stays, call_.workers());
    co_return co_await take(std::move(chunk), std::move(rows), call_.workers());
  }

  const Call& call_;
  Execution& execution_;
  const logical::Join& join_;
  std::vector<logical::Comparison> keys_;
  Chunk build_;
  ColumnPtr tested_keys_;
  bool has_probed_ = false;
  // The kind of join needs one of these three.
  std::optional<join::PairJoin> pairs_;
  std::optional<join::BuildSide> single_;
  std::optional<join::Marker> marker_;
};

}  // namespace

void fail_as_several_rows() {
  fail(ErrorKind::Data, "more than one row was returned by a subquery used as an expression");
}

Task<bool> run_join(Call call) {
  if (call.execution.uses_device() && device::can_join(call.node))
    co_return co_await device::run_join(call);
  Joiner joiner(call);
  co_return co_await joiner.run();
}

}  // namespace sluice::exec
