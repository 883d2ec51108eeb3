#include "variables.h"

#include <nanobind/stl/map.h>

#include "arguments.h"
#include "io/c_data/format.h"
#include "lent_table.h"
#include "logical/walk.h"
#include "without_gil.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

// The request is a query of nothing but one reader's files.
TablePtr files_read_by(const Statements& request, engine::Session& session) {
  const auto open = [&](const FileRequest& files) {
    return session.database->tables.open_files(files);
  };
  sql::Statement bound = sql::Script(request.sql, request.parameters).bind(0, {Catalog(), open});
  TablePtr table;
  logical::for_nodes(std::get<sql::Select>(bound).query, [&](logical::Node& node) {
    if (const auto* const scan = node.as<logical::Scan>()) table = scan->table;
  });
  return table;
}

// `frame` is a `LazyColumns`, and outlives the table.
TablePtr table_of_columns(const std::string& name, nb::handle frame) {
  const ArrowBatches empty(*stream_in(frame.attr("schema")()));
  Schema schema = io::schema_of(*empty.schema);
  for (auto& [column, kind] : nb::cast<std::map<size_t, std::string>>(frame.attr("unsupported")))
    schema.at(column).unsupported = std::move(kind);
  const auto fetch = [frame](std::span<const size_t> columns) {
    std::optional<ArrowBatches> arrow;
    with_gil([&] {
      const std::vector<size_t> wanted(columns.begin(), columns.end());
      arrow.emplace(*stream_in(frame.attr("columns")(wanted)));
    });
    return std::move(arrow).value();
  };
  return lend_columns(name, std::move(schema), nb::cast<u64>(frame.attr("rows")), fetch);
}

}  // namespace

Variables::Opener Variables::opener_for(const std::string& name, bool sees_caller) {
  const nb::handle found =
      held_.emplace_back(nb::module_::import_("sluice._variables").attr("find")(name, sees_caller));
  if (found.is_none()) return [](engine::Session&) { return nullptr; };
  has_lent_any_ |= !nb::isinstance<nb::tuple>(found);
  if (nb::isinstance<nb::capsule>(found)) {
    return [name, stream = stream_in(found), table = TablePtr()](engine::Session&) mutable {
      if (!table) table = lend_arrow(name, ArrowBatches(*stream));
      return table;
    };
  }
  if (nb::isinstance<nb::tuple>(found)) {
    auto [text, tuples] = nb::cast<std::tuple<std::string, std::vector<ParameterTuple>>>(found);
    return [request = Statements{std::move(text), parameters_of(std::move(tuples))}](
               engine::Session& session) { return files_read_by(request, session); };
  }
  TablePtr table = nb::isinstance<Result>(found)
                       ? lend_rows(name, Result::Data::of(nb::cast<Result>(found)).rows)
                       : table_of_columns(name, found);
  return [table = std::move(table)](engine::Session&) { return table; };
}

// A stream can be read only once, however often the statements name it.
TablePtr Variables::find(const std::string& name, bool sees_caller, engine::Session& session) {
  if (!openers_.contains(name))
    with_gil([&] { openers_.emplace(name, opener_for(name, sees_caller)); });
  return openers_.at(name)(session);
}

}  // namespace sluice::python
