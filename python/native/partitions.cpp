#include "partitions.h"

#include <nanobind/stl/pair.h>

#include "arguments.h"
#include "engine/split_query.h"
#include "io/files/glob.h"
#include "physical/merge/merger.h"
#include "shared_connection.h"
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

Partition partition_of(TablePtr table, Workers& workers) {
  const std::vector<Segment> segments = table->scan({}, workers);
  Partition partition{std::move(table), rows_in(segments), bytes_of(segments)};
  // A worker is paused or restarted by the memory that its process holds.
  exec::return_freed_memory();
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

void from_image(Partition* place, const nb::bytes& image) {
  const std::string_view bytes(image.c_str(), image.size());
  new (place) Partition(on_this_thread(
      [&](Workers& workers) { return partition_of(read_image(bytes, workers), workers); }));
}

void construct_split_query(SplitQuery* place, std::string text,
                           std::vector<ParameterTuple> parameters, const NamedPartitions& tables) {
  Catalog catalog;
  for (const auto& [name, partition] : tables) catalog.put(name, partition.table);
  new (place) SplitQuery({std::move(text), parameters_of(std::move(parameters))}, catalog);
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

Result scan(const SplitQuery& query, SharedConnection& shared, u64 rows_before) {
  return shared.result_within(
      [&](Connection::State& state) { return query.scan(rows_before, state); });
}

Result merge(const SplitQuery& query, const Capsules& partials, bool settles_distinct) {
  const std::vector<physical::Wire> wires = wires_in(partials);
  return on_this_thread([&](Workers&) { return query.merge(wires, settles_distinct); });
}

Result conclude(const SplitQuery& query, const Capsules& partials) {
  const std::vector<physical::Wire> wires = wires_in(partials);
  return on_this_thread([&](Workers& workers) { return query.conclude(wires, workers); });
}

Result finish(const SplitQuery& query, SharedConnection& shared, const Capsules& parts) {
  const std::vector<physical::Wire> wires = wires_in(parts);
  return shared.result_within([&](Connection::State& state) { return query.finish(wires, state); });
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
      .def("__sizeof__", [](const Partition& own) { return own.bytes; })
      .def("__getstate__", to_image)
      .def("__setstate__", from_image);

  nb::class_<SplitQuery>(module, "SplitQuery")
      .def("__init__", construct_split_query)
      .def_prop_ro("table", &SplitQuery::table)
      .def_prop_ro("is_explain", &SplitQuery::is_explain)
      .def_prop_ro("has_outer_query", &SplitQuery::has_outer_query)
      .def_prop_ro("is_grouped", &SplitQuery::is_grouped)
      .def_prop_ro("first_rows_wanted", &SplitQuery::first_rows_wanted)
      .def("run_whole", run_whole)
      .def("scan", scan)
      .def("merge", merge)
      .def("conclude", conclude)
      .def("finish", finish);
  module.def("split_partial", split_partial);
  module.def("expand_glob", io::expand_glob);
}

}  // namespace sluice::python
