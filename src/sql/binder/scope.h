// The columns that a query's FROM clause offers.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "logical/plan.h"
#include "sql/diagnostics.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

// Either may have a schema and a dot first.
[[nodiscard]] bool names_source(std::string_view qualifier, std::string_view source);

class Scope {
 public:
  struct Entry {
    const Field* field = nullptr;
    logical::ColumnId id = 0;
    std::string_view source;  // Empty for a column that only a bare name reaches.
  };

  Scope() = default;
  // One source, whose columns have consecutive ids.
  Scope(std::string name, std::shared_ptr<const Schema> fields, logical::ColumnId first);

  // The other's sources follow these.
  void append(Scope other);
  [[nodiscard]] bool is_empty() const { return sources_.empty(); }
  [[nodiscard]] bool is_join() const { return sources_.size() > 1; }
  [[nodiscard]] bool has_source(std::string_view name) const;
  [[nodiscard]] bool owns(logical::ColumnId id) const;

  // These two are for USING. They change what a bare name means, and `source.name` stays as it is.
  void hide(const syntax::Node& column);
  void redirect(const syntax::Node& column, Field field, logical::ColumnId id);

  // Throws if the name is ambiguous.
  [[nodiscard]] std::optional<Entry> find(const syntax::Node& column) const;
  [[nodiscard]] std::vector<Entry> columns_of(const syntax::Node& star) const;
  // Of each column of that name, even one that USING has hidden.
  [[nodiscard]] std::vector<Type> types_named(std::string_view name) const;
  // `aliases` are further names to suggest.
  [[noreturn]] void fail_unknown(const syntax::Node& column,
                                 std::vector<std::string_view> aliases = {}) const;

 private:
  struct Redirected {
    std::shared_ptr<const Field> field;  // Null if a bare name does not reach the column.
    logical::ColumnId id = 0;
  };
  struct Source {
    std::string name;
    std::shared_ptr<const Schema> fields;
    logical::ColumnId first = 0;
    std::map<size_t, Redirected> redirected;
    // By folded name. Only a wide source that is asked often has it.
    mutable std::unordered_map<std::string, size_t> places;
    mutable size_t searches = 0;

    [[nodiscard]] std::optional<size_t> place_of(std::string_view column) const;
    [[nodiscard]] std::optional<Entry> entry(size_t place, bool is_bare) const;
  };

  void require_qualifier(const syntax::Node& node) const;
  void redirect(const syntax::Node& column, const Redirected& target);

  std::vector<Source> sources_;
};

// Throws if the expression is too large as a tree, however its subtrees are shared.
void check_extent(const Expr& expr, size_t offset);

// Throws if the column has a type that Sluice cannot read.
void require_readable(const Field& field, size_t offset);

// Applies a list of new names to the first columns, then makes all distinct: a, a_1, a_2.
void rename_columns(Schema& schema, std::span<const syntax::Name> names);

}  // namespace sluice::sql
