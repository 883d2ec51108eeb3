#include "partitions.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include "arguments.h"
#include "engine/split_query.h"
#include "io/files/glob.h"
#include "physical/merge/merger.h"
#include "shared_connection.h"
#include "sluice/names.h"
#include "storage/image.h"
#include "without_gil.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

using engine::SplitQuery;
using Capsules = std::vector<nb::handle>;

struct Partition {
  TablePtr table;
  u64 rows = 0;
  u64 bytes = 0;
};

using NamedPartitions = std::vector<std::pair<std::string, Partition>>;

// A scheduler runs one task on each of its threads, so these need no pool.
template <typename Work>
auto on_this_thread(Work work) {
  Workers workers(1);
  std::optional<decltype(work(workers))> result;
  without_gil(
      [&] {
        const Workers::Scope scope(workers);
        result.emplace(work(workers));
      },
      [&] { workers.set_cancelled(true); });
  return std::move(result).value();
}

Partition measured(TablePtr table, Workers& workers) {
  const std::vector<Segment> segments = table->scan({}, workers);
  return {std::move(table), rows_in(segments), bytes_of(segments)};
}

Partition partition_of(TablePtr table, Workers& workers) {
  Partition partition = measured(std::move(table), workers);
  // A worker is paused or restarted by the memory that its process holds.
  recycler::return_freed_memory();
  return partition;
}

Partition from_stream(nb::handle capsule) {
  ArrowArrayStream* const stream = stream_in(capsule);
  return on_this_thread(
      [&](Workers& workers) { return partition_of(io::import_arrow(stream, workers), workers); });
}

Partition concatenate(const NamedPartitions& pieces) {
  std::vector<io::NamedTable> tables;
  for (const auto& [name, piece] : pieces) tables.emplace_back(name, piece.table);
  return on_this_thread([&](Workers& workers) {
    TablePtr whole = io::concatenate_tables(tables, workers);
    exec::measure_distributions(*whole, workers);
    return partition_of(std::move(whole), workers);
  });
}

nb::bytes to_image(const Partition& partition) {
  const std::string image =
      on_this_thread([&](Workers& workers) { return write_image(*partition.table, workers); });
  return nb::bytes(image.data(), image.size());
}

Partition from_image(const nb::bytes& image) {
  const std::string_view bytes(image.c_str(), image.size());
  return on_this_thread(
      [&](Workers& workers) { return measured(read_image(bytes, workers), workers); });
}

void construct_split_query(SplitQuery* place, std::string text,
                           std::vector<ParameterTuple> parameters, const NamedPartitions& tables) {
  Catalog catalog;
  for (const auto& [name, partition] : tables) catalog.put(name, partition.table);
  new (place) SplitQuery({std::move(text), parameters_of(std::move(parameters))}, catalog);
}

Partition outline_of(const Partition& schema, u64 rows, std::vector<engine::Span> spans) {
  return {engine::make_outline(schema.table->schema(), rows, std::move(spans))};
}

std::vector<engine::Span> spans_of(const Partition& partition) {
  return on_this_thread(
      [&](Workers& workers) { return engine::spans_of(*partition.table, workers); });
}

using Supplies = std::vector<std::tuple<size_t, bool, std::vector<Partition>>>;
using FragmentTuple = std::tuple<size_t, std::optional<size_t>, size_t, Supplies>;

std::vector<engine::Supply> supplies_of(const Supplies& given) {
  std::vector<engine::Supply> supplies;
  for (const auto& [node, is_partition, pieces] : given) {
    supplies.push_back({node, is_partition});
    for (const Partition& piece : pieces) supplies.back().pieces.push_back(piece.table);
  }
  return supplies;
}

engine::Fragment fragment_of(const FragmentTuple& given) {
  const auto& [node, limit, subqueries, supplies] = given;
  return {node, limit, subqueries, supplies_of(supplies)};
}

std::vector<physical::Wire> wires_in(const Capsules& capsules) {
  std::vector<physical::Wire> wires;
  for (const nb::handle capsule : capsules) {
    ArrowArrayStream* const stream = stream_in(capsule);
    wires.push_back(
        on_this_thread([&](Workers& workers) { return engine::read_wire(stream, workers); }));
  }
  return wires;
}

Result run_whole(const SplitQuery& query, SharedConnection& shared) {
  return shared.result_within([&](Connection::State& state) { return query.run_whole(state); });
}

// The result has no rows, and says where they were made.
std::pair<std::vector<Partition>, Result> rows(const SplitQuery& query, SharedConnection& shared,
                                               const FragmentTuple& fragment, u64 rows_before,
                                               std::optional<std::tuple<size_t, size_t, u32>> by) {
  std::optional<engine::Shuffle> shuffle;
  if (by) shuffle = {std::get<0>(*by), std::get<1>(*by), std::get<2>(*by)};
  std::vector<Partition> pieces;
  Result report = shared.result_within([&](Connection::State& state) {
    SplitQuery::Rows made = query.rows(fragment_of(fragment), rows_before, shuffle, state);
    for (const TablePtr& piece : made.pieces)
      pieces.push_back(measured(piece, state.database->workers));
    return engine::result_of({}, std::move(made.report));
  });
  return {std::move(pieces), std::move(report)};
}

Result groups(const SplitQuery& query, SharedConnection& shared, const FragmentTuple& fragment) {
  return shared.result_within(
      [&](Connection::State& state) { return query.groups(fragment_of(fragment), state); });
}

Result merge(const SplitQuery& query, size_t node, const Capsules& partials,
             bool settles_distinct) {
  const std::vector<physical::Wire> wires = wires_in(partials);
  return on_this_thread([&](Workers&) { return query.merge(node, wires, settles_distinct); });
}

Partition conclude(const SplitQuery& query, SharedConnection& shared, const FragmentTuple& fragment,
                   const Capsules& partials) {
  const std::vector<physical::Wire> wires = wires_in(partials);
  Partition concluded;
  shared.result_within([&](Connection::State& state) {
    concluded =
        measured(query.conclude(fragment_of(fragment), wires, state), state.database->workers);
    return engine::result_of(physical::Wire());
  });
  return concluded;
}

Result finish(const SplitQuery& query, SharedConnection& shared, const Supplies& supplies) {
  return shared.result_within(
      [&](Connection::State& state) { return query.finish(supplies_of(supplies), state); });
}

// Those that `auto` would choose among, or a forced back end.
size_t count_gpus(const std::string& backend) {
  for (const auto& [name, each] : kBackendNames) {
    if (!exec::is_gpu(each) || (backend != "auto" && backend != name)) continue;
    try {
      const auto is_real = [](const gpu::Adapter& own) {
        return own.kind != gpu::Adapter::Kind::Software;
      };
      if (const auto count = std::ranges::count_if(gpu::find_adapters(each), is_real))
        return static_cast<size_t>(count);
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}

void define_steps(nb::module_& module) {
  using engine::Step;
  nb::enum_<Step::Kind>(module, "StepKind")
      .value("SCAN", Step::Kind::Scan)
      .value("EACH_ROW", Step::Kind::EachRow)
      .value("GROUPS", Step::Kind::Groups)
      .value("JOIN", Step::Kind::Join)
      .value("WINDOW", Step::Kind::Window)
      .value("SORT", Step::Kind::Sort)
      .value("LIMIT", Step::Kind::Limit)
      .value("UNION", Step::Kind::Union)
      .value("SHARED", Step::Kind::Shared)
      .value("RECURSION", Step::Kind::Recursion)
      .value("WORKING_TABLE", Step::Kind::WorkingTable);
  nb::class_<Step>(module, "Step")
      .def_ro("kind", &Step::kind)
      .def_ro("inputs", &Step::inputs)
      .def_ro("rows", &Step::rows)
      .def_ro("table", &Step::table)
      .def_ro("can_shuffle", &Step::can_shuffle)
      .def_ro("keeps_order", &Step::keeps_order)
      .def_ro("preserves_left", &Step::preserves_left)
      .def_ro("preserves_right", &Step::preserves_right)
      .def_ro("wanted", &Step::wanted);
}

std::vector<Result> split_partial(nb::handle partial, u32 buckets, bool by_value) {
  const std::vector<physical::Wire> wires = wires_in({partial});
  return on_this_thread([&](Workers&) {
    std::vector<Result> parts;
    for (physical::Wire& part : physical::split_partial(wires.front(), buckets, by_value))
      parts.push_back(engine::result_of(std::move(part)));
    return parts;
  });
}

}  // namespace

void define_partitions(nb::module_& module) {
  nb::class_<Partition>(module, "Partition")
      .def_static("from_stream", from_stream)
      .def_static("concatenate", concatenate)
      .def_ro("rows", &Partition::rows)
      .def("without_rows",
           [](const Partition& own) { return Partition{make_table(own.table->schema(), {})}; })
      .def("spans", spans_of)
      .def("outline", outline_of)
      .def_static("from_image", from_image)
      .def("to_image", to_image)
      .def("__sizeof__", [](const Partition& own) { return own.bytes; })
      .def("__getstate__", to_image)
      .def("__setstate__", [](Partition* place, const nb::bytes& image) {
        new (place) Partition(from_image(image));
      });

  define_steps(module);

  nb::class_<SplitQuery>(module, "SplitQuery")
      .def("__init__", construct_split_query)
      .def_prop_ro("steps", &SplitQuery::steps, nb::rv_policy::copy)
      .def_prop_ro("subqueries", &SplitQuery::subqueries)
      .def_prop_ro("is_explain", &SplitQuery::is_explain)
      .def("run_whole", run_whole)
      .def("rows", rows, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("groups", groups)
      .def("merge", merge)
      .def("conclude", conclude)
      .def("finish", finish);
  module.def("split_partial", split_partial);
  module.def("count_gpus", count_gpus, nb::call_guard<nb::gil_scoped_release>());
  module.def("expand_glob", io::expand_glob);
}

}  // namespace sluice::python
