#include <map>

#include "function/registry.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

bool is_field(const Expr& expr) {
  return expr.op == Op::Call && function_of(expr).names.contains("struct_extract");
}

// A struct's column is within reach of an expression just where its fields are, and a join that
// pads the one pads the others.
class FieldReader {
 public:
  void note(logical::Scan& scan) {
    if (!scan.table->fields().is_empty()) scans_.emplace(scan.first, &scan);
  }
  [[nodiscard]] bool has_structs() const { return !scans_.empty(); }

  ExprPtr rewrite(const ExprPtr& expr) {
    if (ExprPtr column = expr->type.id == TypeId::Struct ? nullptr : column_for(*expr))
      return column;
    std::vector<ExprPtr> args;
    for (const ExprPtr& arg : expr->args) args.push_back(rewrite(arg));
    return args == expr->args ? expr : with_args(*expr, std::move(args));
  }

 private:
  ExprPtr column_for(const Expr& expr) {
    StructField field;
    const Expr* whole = &expr;
    for (; is_field(*whole); whole = whole->args[0].get())
      field.path.insert(field.path.begin(),
                        static_cast<size_t>(whole->args[1]->values->integer(0)));
    auto after = scans_.upper_bound(whole->index);
    if (whole == &expr || whole->op != Op::Input || after == scans_.begin()) return nullptr;
    logical::Scan& scan = *(--after)->second;
    field.column = whole->index - scan.first;
    if (field.column >= scan.table->schema().size()) return nullptr;
    const size_t column = scan.table->fields().column_of(field);
    const auto place = std::ranges::lower_bound(scan.columns, column);
    if (place == scan.columns.end() || *place != column) scan.columns.insert(place, column);
    return make_input(scan.first + column, expr.type);
  }

  std::map<logical::ColumnId, logical::Scan*> scans_;
};

}  // namespace

void read_fields(Context& context) {
  FieldReader reader;
  logical::for_nodes(context.plan, [&](logical::Node& node) {
    if (auto* const scan = node.as<logical::Scan>()) reader.note(*scan);
  });
  if (reader.has_structs())
    logical::for_exprs(context.plan, [&](ExprPtr& expr) { expr = reader.rewrite(expr); });
}

}  // namespace sluice::optimizer
