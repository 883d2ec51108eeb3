#include "exec/stream/row_stream.h"

#include "exec/executor.h"
#include "exec/list_rows.h"
#include "exec/scan/select.h"
#include "exec/stream/series_parts.h"
#include "logical/walk.h"

namespace sluice::exec {
namespace {

// Each step of a remote file is a round trip, which a selective query should take only once.
bool is_worth_small_steps(const Table& table, bool is_filtered) {
  constexpr u64 kLongFiles = u64{1} << 21;
  const auto* const files = dynamic_cast<const io::FileTable*>(&table);
  if (files == nullptr || (is_filtered && files->is_remote())) return false;
  u64 rows = 0;
  for (const io::Part& part : files->parts()) rows += part.rows;
  return rows > kLongFiles;
}

// Has the scans that lead straight to the result make their rows in steps. Returns whether the
// first steps should be small.
bool prepare_scans(logical::Node& node, bool is_filtered, Tables& tables) {
  if (auto* const scan = node.as<logical::Scan>()) {
    scan->table = in_parts_if_series(scan->table);
    // With a filter the result may be small, and then the files are worth keeping.
    if (!is_filtered) tables.forget_scans(*scan->table);
    return is_worth_small_steps(*scan->table, is_filtered);
  }
  if (!node.is<logical::Filter>() && !node.is<logical::Project>() && !node.is<logical::Limit>() &&
      !node.is<logical::Unnest>() && !node.is<logical::UnionAll>())
    return false;
  bool starts_small = false;
  for (const logical::NodePtr& input : node.inputs)
    starts_small |= prepare_scans(*input, is_filtered || node.is<logical::Filter>(), tables);
  return starts_small;
}

}  // namespace

// One pass over the plan. To the reader it is work that ends when enough rows have come.
class RowStream::Run final : public Pending {
 public:
  Run(logical::Plan& plan, Router& router, Tables& tables, Workers& workers)
      : plan_(plan),
        dispatcher_(Mode::Run, router, workers),
        execution_(plan, dispatcher_, tables, workers),
        driver_(produce_all()) {}

  void ask_for(std::optional<u64> rows) {
    constexpr u64 kFewestRows = u64{1} << 12;
    constexpr u64 kValueBytes = 16;
    const Workers& workers = execution_.workers;
    const u64 fitting = workers.budget().limit() / 16 / (kValueBytes * plan_.outputs.size());
    wanted_ = rows.value_or(2 * kFirstRows * workers.size());
    if (wanted_ != kAllRows) wanted_ = std::clamp(fitting, std::min(kFewestRows, wanted_), wanted_);
    reader_.is_behind = false;
  }

  bool poll() override {
    execution_.workers.throw_if_cancelled();
    if (!driver_.resume()) return reader_.is_behind;
    driver_.take();
    return true;
  }
  void wait() override { driver_.wait(); }

  [[nodiscard]] bool is_done() const { return driver_.done(); }
  [[nodiscard]] std::vector<Batch> take_batches() {
    ready_rows_ = 0;
    return std::exchange(ready_, {});
  }
  [[nodiscard]] Report take_report() { return std::move(dispatcher_).finish(); }

 private:
  struct Reader final : Pending {
    bool poll() override { return !is_behind; }
    void wait() override {}

    bool is_behind = false;
  };

  Task<Done> produce_all() {
    co_await run_subqueries(plan_, execution_);
    bool is_again = false;
    try {
      co_await produce_root();
    } catch (const OverMemoryLimit&) {
      if (has_waited_ || !execution_.start_to_spill(*plan_.root)) throw;
      is_again = true;
    }
    if (is_again) {
      std::ignore = take_batches();
      co_await produce_root();
    }
    // The reader's time would count against the host.
    if (!has_waited_) dispatcher_.device_plan().end();
    co_return Done{};
  }

  Task<Done> produce_root() {
    const logical::Node& root = *plan_.root;
    // Groups are all there at once, and a device that fails has the tree run again.
    if (execution_.uses_device() ||
        (SortedSlice::at(root).is_of_groups() && !execution_.spills())) {
      ready_ = co_await tree_to_batches(root, exprs_of(plan_.outputs), execution_, false);
      co_return Done{};
    }
    const Consumer take = [this](Chunk chunk) { return take_chunk(std::move(chunk)); };
    Demand demand;
    if (prepare_scans(*plan_.root, false, execution_.tables)) demand.rows = kFirstRows;
    co_await produce(root, demand, take, execution_);
    co_return Done{};
  }

  Task<bool> take_chunk(Chunk chunk) {
    constexpr u32 kLongFilter = u32{1} << 22;
    const ColumnSet& columns = plan_.root->needed;
    u64 given = 0;
    // The first rows need not wait for the filter of a whole table.
    if (!has_waited_ && wanted_ != kAllRows && chunk.is_filtered() && chunk.rows > kLongFilter) {
      const u64 wanted = wanted_;
      Chunk first = co_await select(chunk, {}, wanted, columns, execution_);
      given = first.rows;
      co_await decode(std::move(first), 0);
      if (given < wanted || given == chunk.rows) co_return true;
    }
    chunk = co_await select(std::move(chunk), {}, {}, columns, execution_);
    co_await decode(std::move(chunk), given);
    co_return true;
  }

  Task<Done> decode(Chunk chunk, u64 first) {
    if (chunk.origin.streamed) chunk = co_await detach(std::move(chunk), execution_.workers);
    std::vector<ExprPtr> exprs = exprs_of(plan_.outputs);
    const RowList all = list_rows(chunk, exprs);
    while (first < all.size()) {
      RowList some = all;
      some.slice(first, wanted_);
      first += some.size();
      ready_rows_ += some.size();
      std::vector<Batch> more = co_await evaluate_to_batches(some, exprs, execution_.workers);
      std::ranges::move(more, std::back_inserter(ready_));
      if (ready_rows_ >= wanted_) co_await wait_for_reader();
    }
    co_return Done{};
  }

  Task<Done> wait_for_reader() {
    // Otherwise the same query would load its files whole the next time.
    if (!std::exchange(has_waited_, true)) {
      logical::for_nodes(*plan_.root, [this](logical::Node& node) {
        if (const auto* const scan = node.as<logical::Scan>())
          execution_.tables.forget_scans(*scan->table);
      });
    }
    reader_.is_behind = true;
    co_await Until{reader_};
    co_return Done{};
  }

  logical::Plan& plan_;
  Dispatcher dispatcher_;
  Execution execution_;
  Reader reader_;
  u64 wanted_ = 0;
  std::vector<Batch> ready_;
  u64 ready_rows_ = 0;
  bool has_waited_ = false;
  Driver<Done> driver_;  // Its tasks use the rest, so it is destroyed first.
};

RowStream::RowStream(logical::Plan plan, Router& router, Tables& tables, Workers& workers)
    : plan_(std::move(plan)), router_(router), tables_(tables), workers_(workers) {
  rewind();
}

RowStream::~RowStream() = default;

void RowStream::rewind() {
  run_.reset();
  run_ = std::make_unique<Run>(plan_, router_, tables_, workers_);
}

Task<io::Rows> RowStream::next(std::optional<u64> wanted) {
  if (error_) std::rethrow_exception(error_);
  const Stopwatch watch;
  io::Rows rows{plan_.schema()};
  try {
    run_->ask_for(wanted);
    if (!run_->is_done()) co_await Until{*run_};
    rows.batches = run_->take_batches();
  } catch (...) {
    error_ = std::current_exception();
    run_.reset();
    throw;
  }
  elapsed_ms_ += watch.ms();
  co_return rows;
}

bool RowStream::is_done() const { return run_ && run_->is_done(); }

Report RowStream::take_report() {
  Report report = run_->take_report();
  report.elapsed_ms += elapsed_ms_;
  return report;
}

}  // namespace sluice::exec
