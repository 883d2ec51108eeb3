// The columns that a query's FROM clause offers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "function/expr.h"
#include "sql/diagnostics.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

// The size of an expression as a tree, however its subtrees are shared.
struct Extent {
  size_t nodes = 1;
  size_t levels = 1;
};

// Its type lets a query around the subquery see whether the name is one of its own.
class UnknownName : public PlacedError {
 public:
  UnknownName(const syntax::Node& node, const std::string& message)
      : PlacedError(ErrorKind::Binding, node.offset, message),
        name_(std::make_shared<syntax::Node>(node)) {}
  [[nodiscard]] const syntax::Node& name() const { return *name_; }

 private:
  std::shared_ptr<const syntax::Node> name_;
};

class Scope {
 public:
  // A source's share of the columns.
  struct Source {
    std::string name;
    size_t first = 0;
    size_t end = 0;
    std::vector<size_t> shared;  // Those that USING has named, which only `name.` still reaches.
  };

  Scope() = default;
  // The schema must outlive the scope. `extents` is of a subquery's outputs, and else empty.
  Scope(std::string table, const Schema& schema, std::vector<Extent> extents = {})
      : sources_{{std::move(table), 0, schema.size()}},
        fields_(schema),
        extents_(std::move(extents)) {}
  Scope(std::vector<Source> sources, const Schema& schema)
      : sources_(std::move(sources)), fields_(schema) {}

  [[nodiscard]] std::span<const Field> fields() const { return fields_; }
  // Both throw if the node names another table. This one also does if its name is ambiguous.
  [[nodiscard]] std::optional<size_t> find(const syntax::Node& column) const;
  [[nodiscard]] std::vector<size_t> columns_of(const syntax::Node& star) const;
  // Whether a Column or Star node could mean something here.
  [[nodiscard]] bool offers(const syntax::Node& node) const;
  // `aliases` are further names to suggest.
  [[noreturn]] void fail_unknown(const syntax::Node& column,
                                 std::vector<std::string_view> aliases = {}) const;

  // The planner writes a subquery's outputs into its reader. Throws if that would be too large.
  Extent check_extent(const Expr& expr, size_t offset) const;  // NOLINT(modernize-use-nodiscard)

 private:
  [[nodiscard]] bool knows_qualifier(const syntax::Node& node) const;
  // Calls `visit(source, column)` for each column that a Column or Star node may mean.
  template <typename Visit>
  void for_reachable(const syntax::Node& node, Visit visit) const;

  std::vector<Source> sources_;
  std::span<const Field> fields_;
  std::vector<Extent> extents_;
};

// Throws if the column has a type that Sluice cannot read.
void require_readable(const Field& field, size_t offset);

// Applies a list of new names to the first columns, then makes all distinct: a, a_1, a_2.
void rename_columns(Schema& schema, std::span<const syntax::Name> names);

}  // namespace sluice::sql
