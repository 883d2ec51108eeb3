// The private half of the `sluice` package. `_native.pyi` declares what it defines.
#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string_view.h>

#include <sstream>

#include "arguments.h"
#include "cli/command_line.h"
#include "engine/describe.h"
#include "engine/engine.h"
#include "interrupt_relay.h"
#include "partitions.h"
#include "pyarrow_library.h"
#include "row_reader.h"
#include "shared_connection.h"
#include "sluice/names.h"
#include "sql/diagnostics.h"
#include "sql/parser/lexer.h"
#include "statements.h"
#include "types/value_text.h"
#include "without_gil.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

const char* class_name(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Syntax: return "ParseError";
    case ErrorKind::Binding: return "BindError";
    case ErrorKind::Unsupported: return "UnsupportedError";
    case ErrorKind::Data: return "DataError";
    case ErrorKind::File: return "FileError";
    case ErrorKind::Backend: return "BackendError";
    case ErrorKind::Cancelled: return "CancelledError";
  }
  return "Error";
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object type = nb::module_::import_("sluice._errors").attr(class_name(error.kind()));
    // Formatting replaces bytes that are not UTF-8, which a path or a damaged file may bring.
    PyErr_Format(type.ptr(), "%s", error.what());
  }
}

template <typename Names>
auto choice_named(std::string_view wanted, const Names& names, const std::string& argument) {
  std::string message = argument + " must be one of ";
  for (const auto& [name, choice] : names) {
    if (name == wanted) return choice;
    message.append(name).append(", ");
  }
  throw nb::value_error(message.append("not '").append(wanted).append("'").c_str());
}

void construct(SharedConnection* place, std::string_view backend, unsigned threads,
               std::optional<std::uint64_t> memory_limit, std::string_view policy,
               std::string device, bool finds_variables, bool shows_progress) {
  new (place) SharedConnection({.backend = choice_named(backend, kBackendNames, "backend"),
                                .threads = threads,
                                .memory_limit = memory_limit,
                                .policy = choice_named(policy, kPolicyNames, "policy"),
                                .device = std::move(device)},
                               {finds_variables, shows_progress});
}

// As bytes, because a path in one may not be UTF-8.
nb::list take_notices(SharedConnection& shared) {
  nb::list notices;
  for (const std::string& notice : shared.take_notices())
    notices.append(nb::bytes(notice.data(), notice.size()));
  return notices;
}

void register_file(SharedConnection& shared, const std::string& name, const std::string& path) {
  shared.use([&](Connection& connection) { connection.register_file(name, path); });
}

void register_stream(SharedConnection& shared, const std::string& name, nb::handle capsule) {
  ArrowArrayStream* const stream = stream_in(capsule);
  shared.use([&](Connection& connection) { connection.register_arrow(name, stream); });
}

void append_stream(SharedConnection& shared, const std::string& name, nb::handle capsule) {
  ArrowArrayStream* const stream = stream_in(capsule);
  shared.use([&](Connection& connection) { connection.append_arrow(name, stream); });
}

// The last statement's result, and whether that was a query.
std::pair<Result, bool> run_sql(SharedConnection& shared, std::string text,
                                std::vector<ParameterTuple> tuples, bool streams) {
  const Statements request{std::move(text), parameters_of(std::move(tuples))};
  Outcome outcome = run_statements(shared, {&request, 1}, streams ? Keep::Stream : Keep::Last);
  if (outcome.results.empty()) fail(ErrorKind::Syntax, "there is no statement to run");
  return {std::move(outcome.results.back()), outcome.ends_in_query};
}

Result explain(SharedConnection& shared, std::string text, std::vector<ParameterTuple> tuples,
               bool analyze) {
  const Statements request{std::move(text), parameters_of(std::move(tuples))};
  return shared.result_within([&](Connection::State& state) {
    return run_to_end(engine::explain_query(request, analyze, state));
  });
}

Result profile(SharedConnection& shared, const std::string& source) {
  return shared.result_within([&](Connection::State& state) {
    TablePtr table = state.database->tables.catalog().find(source);
    if (!table) table = state.database->tables.open_files({.patterns = {source}});
    return engine::result_of(engine::profile_table(*table, state.database->workers));
  });
}

Result devices(SharedConnection& shared) { return shared.result_of(&Connection::devices); }

std::vector<Result> run_all(SharedConnection& shared,
                            std::vector<std::tuple<std::string, std::vector<ParameterTuple>>> all) {
  std::vector<Statements> requests;
  requests.reserve(all.size());
  for (auto& [text, tuples] : all)
    requests.push_back({std::move(text), parameters_of(std::move(tuples))});
  return run_statements(shared, requests, Keep::All).results;
}

// Where each token starts in the UTF-8 text, and the token in lower case.
std::vector<std::pair<size_t, std::string>> tokens_of(std::string_view text) {
  const std::string folded = fold_name(text);
  std::vector<std::pair<size_t, std::string>> tokens;
  try {
    for (const sql::Token& token : sql::tokenize(folded))
      tokens.emplace_back(token.offset, token.text);
  } catch (const sql::PlacedError& error) {
    throw error.shown_in(text);
  }
  return tokens;
}

nb::capsule export_stream(const Result& result) {
  io::Owned<ArrowArrayStream> stream;
  result.export_arrow(stream.get());
  return capsule_of(*stream.get());
}

// These three are for a result that has columns.
Result head(const Result& result, size_t count) {
  const io::Rows& all = *Result::Data::of(result).rows;
  io::Rows first{all.schema};
  for (auto batch = all.batches.begin(); batch != all.batches.end() && count > 0; ++batch) {
    Batch& own = first.batches.emplace_back(Batch{std::min(batch->rows, count)});
    for (const Vector& column : batch->columns) own.columns.push_back(column.slice(0, own.rows));
    count -= own.rows;
  }
  return engine::result_of(std::move(first));
}

std::vector<std::vector<std::optional<std::string>>> cells(const Result& result) {
  std::vector<std::vector<std::optional<std::string>>> rows;
  for (const Batch& batch : Result::Data::of(result).rows->batches) {
    for (size_t row = 0; row < batch.rows; ++row) {
      auto& line = rows.emplace_back();
      for (const Vector& column : batch.columns)
        line.push_back(column.valid(row) ? std::optional(to_text(column, row)) : std::nullopt);
    }
  }
  return rows;
}

nb::object write(const Result& result, std::string_view format) {
  std::ostringstream out;
  result.write(choice_named(format, kFormatNames, "format"), out);
  const std::string text = out.str();
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

int run_command(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> texts;
  for (const nb::bytes& argument : arguments) texts.push_back(argument.c_str());
  int status = 0;
  // The engine's threads may need the GIL, to ask PyArrow.
  without_gil(
      [&] { status = cli::run_command_line(static_cast<int>(texts.size()), texts.data()); });
  return status;
}

void define(nb::module_& module) {
  InterruptRelay::find_main_thread();
  nb::register_exception_translator(translate);
  // A daemon thread or a stored traceback may rightly hold a connection at exit.
  nb::set_leak_warnings(false);
  Py_AtExit(exec::WarmUps::stop_all);
  Py_AtExit(stop_calls_without_gil);  // This runs first.
  nb::class_<Result>(module, "Result")
      .def_prop_ro("backend", &Result::backend)
      .def_prop_ro("strategy", &Result::strategy)
      .def_prop_ro("elapsed_ms", &Result::elapsed_ms)
      .def_prop_ro("queries_in_scan", &Result::queries_in_scan)
      .def_prop_ro("column_names", &Result::column_names)
      .def_prop_ro("column_types", &Result::column_types)
      .def_prop_ro("row_count", &Result::row_count)
      .def_prop_ro("is_explain",
                   [](const Result& result) { return Result::Data::of(result).is_explain; })
      .def_prop_ro("has_more",
                   [](const Result& result) { return Result::Data::of(result).rest != nullptr; })
      .def("head", head)
      .def("cells", cells)
      .def("write", write)
      .def("export_stream", export_stream);
  nb::class_<SharedConnection>(module, "Connection")
      .def("__init__", construct, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg() = "",
           nb::arg() = false, nb::arg() = false)
      .def("cursor", &SharedConnection::cursor)
      .def_prop_ro("changes", &SharedConnection::changes)
      .def("take_notices", take_notices)
      .def("register_file", register_file)
      .def("register_stream", register_stream)
      .def("append_stream", append_stream)
      .def("sql", run_sql, nb::arg(), nb::arg(), nb::arg() = false)
      .def("next_rows", next_rows)
      .def("all_rows", all_rows)
      .def("sql_all", run_all)
      .def("explain", explain)
      .def("profile", profile)
      .def("devices", devices)
      .def("interrupt", &SharedConnection::interrupt);

  module.def("run_command", run_command);
  module.attr("version") = SLUICE_VERSION;
  module.def("tokens_of", tokens_of);
  define_partitions(module);
  define_row_reader(module);
  define_arrow_files(module);
}

}  // namespace
}  // namespace sluice::python

NB_MODULE(_native, module) { sluice::python::define(module); }
