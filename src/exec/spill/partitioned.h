#pragma once

#include "exec/operators.h"

namespace sluice::exec::spill {

// Has a function give the rows of nodes that it makes, for as long as it lives.
class StandIn {
 public:
  // The rows have the columns that are needed of `like`, and perhaps their numbers.
  StandIn(const logical::Node& like, Execution& execution, Execution::Producer producer,
          std::optional<ColumnId> numbers = {});
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() { execution_.stand_ins.erase(table_.name); }

  // For a node of the plan to be the input of another reader.
  [[nodiscard]] static StandIn of(const logical::Node& node, Execution& execution);

  [[nodiscard]] logical::NodePtr make_node() const;

 private:
  Execution& execution_;
  logical::WorkingTable table_;
};

// Nothing if its rows outgrow the room, and then it has given none.
Task<std::optional<bool>> try_in_memory(Call call, u64 room);

// Of an operator that has `partition_keys`.
Task<bool> run_partitioned(Call call, u64 room);

}  // namespace sluice::exec::spill
