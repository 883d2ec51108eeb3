// Runs a plan. Each operator pushes chunks to its reader, and most only add to what the next scan
// will do with them. Programs run where rows have to be known:
//
//   Scan ─ Filter ─ lookup ─ Aggregate     one program for each segment, on any back end
//   Scan ─ Filter ─ hash join              one program selects the rows, and the CPU probes
//
// On a GPU, `device/` keeps the rows between programs there too.
//
// The arguments of each task must outlive it.
#pragma once

#include <map>

#include "exec/chunk.h"
#include "exec/dispatch/dispatcher.h"
#include "exec/tables.h"
#include "logical/describe.h"

namespace sluice::exec {

// Takes a chunk that has rows, though perhaps no live ones. Says whether it wants more.
using Consumer = std::function<Task<bool>(Chunk)>;

// What a reader tells its input. The input may ignore any of it.
struct Demand {
  std::vector<KeyTest> hints;  // Rows that fail one will be dropped.
  // The reader stops after about this many rows.
  std::optional<u64> rows;
  // It needs only the first `top` rows in this order. Only its own input is told.
  std::span<const SortKey> order;
  std::optional<u64> top;
  bool at_once = false;  // It holds them all, and so prefers few chunks.
  // Whether a table's segments should be put together, and kept so for later queries.
  enum class Whole : u8 { No, IfManyKeys, IfRoom, IfIndexed };
  Whole whole = Whole::No;  // The last is for a join, which may keep its index of them too.
  // Whether it can take a chunk that the device holds. If not, `produce` reads each back.
  bool takes_device = false;
  // Columns whose every combination is sure to make a group, or a distinct value to count.
  ColumnSet sure_keys;
  // If there are any, it reads its input's columns through these alone. Some may be null.
  std::span<const ExprPtr> readers;
  const size_t* groups = nullptr;  // The most that a chunk has made so far.

  // For an input that has other rows, or other columns.
  [[nodiscard]] Demand passed_on() const {
    return {.hints = hints, .rows = rows, .at_once = at_once};
  }
};

struct Call;

// One run of one plan.
class Execution {
 public:
  using Producer = std::function<Task<bool>(Call)>;

  // While it lives, an operator may hold only so much of an input.
  class Room {
   public:
    Room(Execution& execution, const logical::Node& reader, u64 weight);
    Room(const Room&) = delete;
    Room& operator=(const Room&) = delete;
    ~Room() { execution_.rooms_.pop_back(); }

   private:
    Execution& execution_;
  };

  Execution(const logical::Plan& plan, Dispatcher& own_dispatcher, Tables& own_tables,
            Workers& own_workers)
      : dispatcher(own_dispatcher),
        tables(own_tables),
        workers(own_workers),
        plan_(plan),
        ids_(plan.ids) {}

  // Of the pipeline that starts at the node.
  [[nodiscard]] size_t number_of(const logical::Node* source);
  [[nodiscard]] const logical::Describer& describer();
  [[nodiscard]] ColumnId new_column() { return ids_.take(); }
  // Whether another scan of the plan reads most of these columns too.
  [[nodiscard]] bool reads_twice(const logical::Scan& scan) const;
  // Whether an operator should keep what it makes on the device.
  [[nodiscard]] bool uses_device() const { return dispatcher.device_plan().is_on(); }
  [[nodiscard]] bool insists_on_gpu() const { return uses_device() || dispatcher.forces_gpu(); }
  [[nodiscard]] gpu::Gpu& gpu() const { return dispatcher.device_plan().gpu(); }
  // Forgets what a run of the tree has left, so that another can start.
  void restart(const logical::Node& root);

  // Whether the tree ran out of memory, and now runs again as `spill/spill.h` says.
  [[nodiscard]] bool spills() const { return spills_; }
  // Frees what can be read again, for that run. False if it would be no different.
  [[nodiscard]] bool start_to_spill(const logical::Node& root);
  // Throws `OverMemoryLimit` if the input's reader has a `Room`, and this is more.
  void require_room(const logical::Node& input, u64 weight) const;

  // These two are for EXPLAIN.
  void count_rows(const logical::Node& node, u64 rows);
  void note_method(const logical::Node& node, std::string_view method);

  struct Notes {
    std::optional<size_t> pipeline;
    std::optional<u64> rows;
    std::string_view method;
  };
  [[nodiscard]] Notes notes_on(const logical::Node& node) const;

  Dispatcher& dispatcher;
  Tables& tables;
  Workers& workers;
  std::map<const logical::Cte*, CountedVector<Chunk>> shared_rows;
  std::map<ColumnId, Segment> working_tables;
  std::map<ColumnId, Producer> stand_ins;  // For other working tables, which a spill makes.

 private:
  const logical::Plan& plan_;
  logical::ColumnIds ids_;
  std::optional<logical::Describer> describer_;
  std::map<const logical::Node*, Notes> notes_;
  bool spills_ = false;
  std::vector<std::pair<const logical::Node*, u64>> rooms_;
};

// Returns whether the consumer would have taken more.
Task<bool> produce(const logical::Node& node, const Demand& demand, const Consumer& consume,
                   Execution& execution);

// All the node's rows as one chunk, which may have filters, or no rows.
Task<Chunk> collect(const logical::Node& node, Demand demand, Execution& execution);

// What `produce` calls.
struct Call {
  const logical::Node& node;
  const Demand& demand;
  const Consumer& consume;
  Execution& execution;

  [[nodiscard]] const logical::Node& input(size_t index = 0) const { return *node.inputs[index]; }
  [[nodiscard]] Workers& workers() const { return execution.workers; }
  // Passes on a chunk that this operator has made, unless it has no rows.
  [[nodiscard]] Task<bool> emit(Chunk chunk) const;
};

// The one of those below that suits the node.
Task<bool> run_operator(const Call& call);
// These two may be a Filter, which they then apply to their input.
Task<bool> run_scan(Call call);
Task<bool> run_aggregate(Call call);
Task<bool> run_filter(Call call);
Task<bool> run_project(Call call);
Task<bool> run_join(Call call);
Task<bool> run_window(Call call);
Task<bool> run_unnest(Call call);
Task<bool> run_sort(Call call);
Task<bool> run_limit(Call call);
Task<bool> run_union(Call call);
Task<bool> run_cte(Call call);
Task<bool> run_recursion(Call call);
Task<bool> run_working_table(Call call);

// For a scalar subquery.
[[noreturn]] void fail_as_several_rows();

// The hints on these columns, as hints on the Inputs that they are.
[[nodiscard]] std::vector<KeyTest> hints_through(std::span<const KeyTest> hints,
                                                 std::span<const logical::Computed> columns);

}  // namespace sluice::exec
