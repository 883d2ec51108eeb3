#include "engine/split_plan.h"

#include "exec/scan/scan.h"
#include "exec/spill/partitioned.h"
#include "exec/spill/partitioning.h"
#include "io/io.h"
#include "logical/columns.h"
#include "logical/walk.h"

namespace sluice::engine {
namespace {

// The optimiser asks of remote files only what they say of themselves.
class Outline final : public io::FileTable {
 public:
  Outline(Schema schema, u64 rows, std::vector<Span> spans)
      : schema_(std::move(schema)), spans_(std::move(spans)) {
    for (u64 first = 0; first < rows; first += kSegmentRows)
      parts_.push_back({.rows = static_cast<u32>(std::min<u64>(kSegmentRows, rows - first))});
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  [[nodiscard]] bool is_current() const override { return true; }
  [[nodiscard]] bool can_be_read_again() const override { return true; }
  [[nodiscard]] bool is_remote() const override { return true; }
  [[nodiscard]] const std::string& name() const override { return schema_.front().name; }
  [[nodiscard]] std::span<const io::Part> parts() const override { return parts_; }

  [[nodiscard]] io::Bounds bounds(size_t /*part*/, size_t column) const override {
    const Span span = column < spans_.size() ? spans_[column] : std::nullopt;
    if (!span) return {};
    Vector ends = Vector::of_integer(schema_[column].type, span->first);
    ends.append(Vector::of_integer(schema_[column].type, span->second));
    return {std::move(ends)};
  }

  std::vector<Segment> scan(std::span<const size_t> /*columns*/, Workers& /*workers*/) override {
    if (parts_.empty()) return {};
    fail_as_read();
  }
  Segment read_parts(std::span<const size_t> /*parts*/, std::span<const size_t> /*columns*/,
                     const io::TextPredicates& /*predicates*/, Workers& /*workers*/,
                     io::Meter& /*meter*/) const override {
    fail_as_read();
  }

 private:
  [[noreturn]] static void fail_as_read() {
    throw std::logic_error("a task has read a table without being given a partition of it");
  }

  Schema schema_;
  std::vector<Span> spans_;
  std::vector<io::Part> parts_;
};

Step::Kind kind_of(const logical::Node& node) {
  using enum Step::Kind;
  if (node.is<logical::Scan>()) return Scan;
  if (node.without_having().is<logical::Aggregate>()) return Groups;
  if (node.is<logical::Join>()) return Join;
  if (node.is<logical::Window>()) return Window;
  if (node.is<logical::Sort>()) return Sort;
  if (node.is<logical::Limit>()) return Limit;
  if (node.is<logical::UnionAll>()) return Union;
  if (node.is<logical::CteRef>()) return Shared;
  if (node.is<logical::Recursion>()) return Recursion;
  return node.is<logical::WorkingTable>() ? WorkingTable : EachRow;
}

logical::NodePtr scan_in_place_of(const logical::Node& node, std::span<const TablePtr> pieces,
                                  logical::ColumnIds& ids, Workers& workers) {
  const std::vector<logical::TypedColumn> columns = logical::needed_columns(node);
  Schema schema;
  for (const logical::TypedColumn& column : columns) schema.push_back({"rows", column.type});
  std::vector<Segment> segments;
  for (const TablePtr& piece : pieces)
    std::ranges::move(piece->scan({}, workers), std::back_inserter(segments));
  logical::NodePtr scan = logical::make_scan(
      make_table(std::move(schema), concatenate_segments(std::move(segments), workers)), "rows",
      ids);
  std::vector<logical::Computed> renamed;
  for (const logical::TypedColumn& column : columns) {
    scan->needed.push_back(scan->as<logical::Scan>()->first + renamed.size());
    renamed.push_back({column.id, make_input(scan->needed.back(), column.type)});
  }
  scan->rows = node.rows;
  logical::NodePtr top = logical::make_project(std::move(scan), std::move(renamed));
  top->needed = node.needed;
  top->rows = node.rows;
  return top;
}

}  // namespace

std::vector<Span> spans_of(Table& partition, Workers& workers) {
  std::vector<Span> spans(partition.schema().size());
  for (const Segment& segment : partition.scan({}, workers)) {
    for (size_t at = 0; at < spans.size(); ++at) {
      if (!segment.columns[at]) continue;
      const Encoding& encoding = segment.columns[at]->encoding();
      if (encoding.dictionary || encoding.type.storage() != Storage::Narrow) continue;
      const std::pair own(static_cast<i64>(encoding.ordinal(0)),
                          static_cast<i64>(encoding.ordinal(encoding.max_code)));
      const auto [low, high] = spans[at].value_or(own);
      spans[at] = {std::min(low, own.first), std::max(high, own.second)};
    }
  }
  return spans;
}

TablePtr make_outline(Schema schema, u64 rows, std::vector<Span> spans) {
  return std::make_shared<Outline>(std::move(schema), rows, std::move(spans));
}

std::vector<logical::NodePtr*> number_nodes(logical::Plan& plan) {
  std::vector<logical::NodePtr*> nodes;
  const std::function<void(logical::NodePtr&)> add = [&](logical::NodePtr& node) {
    for (logical::NodePtr& input : node->inputs) add(input);
    nodes.push_back(&node);
  };
  logical::for_trees(plan, add);
  return nodes;
}

std::vector<Step> steps_of(logical::Plan& plan, const Catalog& catalog) {
  std::map<const logical::Node*, size_t> numbers;
  std::vector<Step> steps;
  for (const logical::NodePtr* const place : number_nodes(plan)) {
    const logical::Node& node = **place;
    numbers.emplace(&node, steps.size());
    Step step{.kind = kind_of(node), .rows = node.rows};
    for (const logical::NodePtr& input : node.inputs)
      step.inputs.push_back(numbers.at(input.get()));
    if (step.kind == Step::Kind::Groups && node.is<logical::Filter>())
      step.inputs = steps[step.inputs[0]].inputs;
    step.can_shuffle =
        !exec::spill::partition_keys(node).empty() && !exec::spill::needs_witnesses(node);
    if (const auto* const ref = node.as<logical::CteRef>())
      step.inputs = {numbers.at(ref->cte->plan.get())};
    if (const auto* const limit = node.as<logical::Limit>(); limit != nullptr && !limit->late_count)
      step.wanted = limit->wanted();
    if (const auto* const join = node.as<logical::Join>()) {
      step.keeps_order = join->keeps_left_order();
      step.preserves_left = join->preserves(0);
      step.preserves_right = join->preserves(1);
    }
    if (const auto* const scan = node.as<logical::Scan>()) {
      exec::require_supported(*scan);
      for (const std::string& name : catalog.names()) {
        if (catalog.find(name) == scan->table) step.table = name;
      }
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

// In ascending order, since a node that is replaced takes its inputs with it.
void supply_rows(logical::Plan& plan, std::span<logical::NodePtr* const> nodes,
                 std::span<const Supply> supplies, Workers& workers) {
  std::map<size_t, const Supply*> ordered;
  for (const Supply& supply : supplies) ordered[supply.node] = &supply;
  for (const auto& [number, supply] : ordered) {
    logical::NodePtr& node = *nodes[number];
    if (supply->is_partition) {
      node->as<logical::Scan>()->table = supply->pieces.at(0);
    } else {
      node = scan_in_place_of(*node, supply->pieces, plan.ids, workers);
    }
  }
}

}  // namespace sluice::engine
