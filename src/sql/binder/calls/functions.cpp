#include "sql/binder/calls/functions.h"

#include "function/registry.h"
#include "sql/diagnostics.h"

namespace sluice::sql {
namespace {

// DuckDB's better-known functions. A name that is on no list is taken for a misspelling.
constexpr WordList kOtherFunctions{
    "bar bitstring_agg equi_width_bins exists gamma gen_random_uuid hash json_each "
    "json_structure json_tree lgamma make_timestamptz nextafter overlay setseed uuid "
    "version"};

}  // namespace

void check_function_name(std::string_view name) {
  if (find_aggregate(name) != nullptr || find_window(name) != nullptr || name == "unnest" ||
      find_scalar(name) != nullptr)
    return;
  if (kOtherFunctions.contains(name)) {
    fail(ErrorKind::Unsupported, "the function {} is not supported", name);
  }
  const std::string hint = suggest(name, function_names());
  if (hint.empty()) {
    fail(ErrorKind::Unsupported, "the function {} is unknown or not supported", name);
  }
  fail(ErrorKind::Binding, "unknown function \"{}\"{}", name, hint);
}

bool orders_its_value(const syntax::Node& call) {
  const size_t count = call.args.size() - (call.filtered ? 1 : 0);
  if (call.text == "mode") return count == 0;
  return count == 1 && WordList{"quantile_cont quantile_disc"}.contains(call.text);
}

Operand call_function(std::string_view name, std::span<const Operand> args) {
  if (find_window(name) != nullptr) fail(ErrorKind::Binding, "{} needs OVER (...) after it", name);
  return bind_scalar_call(name, args);
}

}  // namespace sluice::sql
