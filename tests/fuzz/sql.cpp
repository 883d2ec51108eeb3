// Parses and binds, which also evaluates constants. Every file is the table `t`.
#include "sql/script.h"

namespace sluice {
namespace {

TablePtr sample_table() {
  return make_table({{"k", TypeId::Integer},
                     {"u", TypeId::UBigInt},
                     {"x", TypeId::Double},
                     {"price", Type::decimal(18, 3)},
                     {"s", TypeId::Text},
                     {"b", TypeId::Boolean},
                     {"d", TypeId::Date},
                     {"ts", TypeId::Timestamp},
                     {"nested", TypeId::Null, "LIST"}},
                    {});
}

void bind_all(std::string_view text) {
  Catalog catalog;
  catalog.put("t", sample_table());
  const auto open_files = [](const FileRequest&) { return sample_table(); };
  try {
    const sql::Script script{std::string(text), {}};
    for (size_t index = 0; index < script.size(); ++index)
      std::ignore = script.bind(index, {catalog, open_files});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refusing is a right outcome.
  }
}

}  // namespace
}  // namespace sluice

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  sluice::bind_all({data, size});
  return 0;
}
