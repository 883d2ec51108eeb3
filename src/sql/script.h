// SQL text to bound statements: lexer, Pratt parser, then binder.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "sluice/sluice.h"
#include "sql/statement.h"
#include "storage/catalog.h"
#include "storage/file_request.h"

namespace sluice::sql {

namespace syntax {
struct Statement;
}

// What a statement learns from outside its text. It stays the same if the statement is bound again.
struct Circumstances {
  i64 now = 0;  // In microseconds since 1970.
  u64 seed = 0;
  std::vector<std::vector<std::string>> wanted_values;  // The answers to `ValuesWanted` so far.
};

// Thrown for a PIVOT or an ENUM that depends on the rows. The caller runs the query, which gives
// one column of text, and binds again with those that are not NULL.
struct ValuesWanted {
  std::shared_ptr<logical::Plan> query;
};

// What names in a statement refer to.
struct Environment {
  const Catalog& catalog;
  std::function<TablePtr(const FileRequest&)> open_files;
  const Circumstances* circumstances = nullptr;  // None on a cluster, whose workers each bind.
  // Asked for a name that the catalogue lacks. It may be empty, or give null.
  std::function<TablePtr(const std::string&)> find_host_table;
  std::string_view time_zone;  // Empty for UTC.
};

// Statements are parsed together but bound one by one, since each may create what the next reads.
class Script {
 public:
  // Throws on a syntax error anywhere in the text, and on missing or surplus parameters.
  Script(std::string text, std::span<const Parameter> parameters);
  Script(Script&& other) noexcept;
  Script& operator=(Script&& other) noexcept;
  ~Script();

  [[nodiscard]] size_t size() const;
  // Whether the statement only returns rows of a query, and so may run beside others.
  [[nodiscard]] bool is_query(size_t index) const;
  [[nodiscard]] const syntax::Statement& as_written(size_t index) const;
  [[nodiscard]] Statement bind(size_t index, const Environment& environment) const;

 private:
  struct Parsed;
  std::unique_ptr<Parsed> parsed_;
};

}  // namespace sluice::sql
