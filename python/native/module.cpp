// The private half of the `sluice` package. `_native.pyi` declares what it defines.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "engine/warm_ups.h"
#include "shared_connection.h"
#include "sluice/arrow_abi.h"
#include "sluice/names.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

constexpr const char* kStreamCapsule = "arrow_array_stream";

using ParameterTuple = std::tuple<std::string, std::string, std::optional<std::string>>;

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
               std::optional<std::uint64_t> memory_limit, std::string_view policy) {
  new (place) SharedConnection({.backend = choice_named(backend, kBackendNames, "backend"),
                                .threads = threads,
                                .memory_limit = memory_limit,
                                .policy = choice_named(policy, kPolicyNames, "policy")});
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
  auto* const stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (stream == nullptr) throw nb::python_error();
  shared.use([&](Connection& connection) { connection.register_arrow(name, stream); });
}

std::vector<Parameter> parameters_of(std::vector<ParameterTuple> tuples) {
  std::vector<Parameter> parameters;
  parameters.reserve(tuples.size());
  for (auto& [name, type, value] : tuples) {
    parameters.push_back({std::move(name), std::move(type), std::move(value)});
  }
  return parameters;
}

Result run_sql(SharedConnection& shared, std::string_view text,
               std::vector<ParameterTuple> tuples) {
  Result result(nullptr);
  shared.use([&](Connection& connection) {
    result = connection.sql(text, parameters_of(std::move(tuples)));
  });
  return result;
}

std::vector<Result> run_all(SharedConnection& shared,
                            std::vector<std::tuple<std::string, std::vector<ParameterTuple>>> all) {
  std::vector<Statements> requests;
  requests.reserve(all.size());
  for (auto& [text, tuples] : all)
    requests.push_back({std::move(text), parameters_of(std::move(tuples))});
  std::vector<Result> results;
  shared.use([&](Connection& connection) { results = connection.sql_all(requests); });
  return results;
}

nb::capsule export_stream(const Result& result) {
  auto stream = std::make_unique<ArrowArrayStream>();
  result.export_arrow(stream.get());
  return {stream.release(), kStreamCapsule, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(pointer));
            if (owned->release != nullptr) owned->release(owned.get());
          }};
}

void define(nb::module_& module) {
  SharedConnection::find_main_thread();
  nb::register_exception_translator(translate);
  // A daemon thread or a stored traceback may rightly hold a connection at exit.
  nb::set_leak_warnings(false);
  Py_AtExit(engine::WarmUps::stop_all);
  nb::class_<Result>(module, "Result")
      .def_prop_ro("backend", &Result::backend)
      .def_prop_ro("strategy", &Result::strategy)
      .def_prop_ro("elapsed_ms", &Result::elapsed_ms)
      .def_prop_ro("queries_in_scan", &Result::queries_in_scan)
      .def("export_stream", export_stream);
  nb::class_<SharedConnection>(module, "Connection")
      .def("__init__", construct, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("take_notices", take_notices)
      .def("register_file", register_file)
      .def("register_stream", register_stream)
      .def("sql", run_sql)
      .def("sql_all", run_all);
}

}  // namespace
}  // namespace sluice::python

NB_MODULE(_native, module) { sluice::python::define(module); }
