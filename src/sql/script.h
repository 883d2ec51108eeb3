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

// What names in a statement refer to.
struct Environment {
  const Catalog& catalog;
  std::function<TablePtr(const FileRequest&)> open_files;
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
  [[nodiscard]] Statement bind(size_t index, const Environment& environment) const;

 private:
  struct Parsed;
  std::unique_ptr<Parsed> parsed_;
};

}  // namespace sluice::sql
