#include "sql/binder/default_name.h"

#include <algorithm>
#include <array>
#include <span>

#include "function/binding/intervals.h"
#include "sql/binder/calls/literals.h"
#include "storage/catalog.h"
#include "types/keywords.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Source;

class Speller {
 public:
  std::string take() && { return std::move(out_); }

  Speller& operator<<(std::string_view text) {
    out_ += text;
    return *this;
  }

  // A simple CASE repeats its operand, so nesting it doubles the name at each level.
  Speller& operator<<(const Node& node) {
    constexpr size_t kLongestName = size_t{1} << 20;
    if (out_.size() < kLongestName) spell(node);
    return *this;
  }

 private:
  void quote(std::string_view text, char mark) {
    out_ += mark;
    for (const char c : text) out_.append(c == mark ? 2 : 1, c);
    out_ += mark;
  }

  void name(std::string_view text) { out_ += spelled_name(text); }

  void qualified_name(const Node& node) {
    if (!node.qualifier.empty()) {
      name(node.qualifier);
      out_ += '.';
    }
    name(node.text);
  }

  Speller& join(std::span<const Node> nodes, std::string_view separator) {
    for (const Node& node : nodes) *this << (&node == nodes.data() ? "" : separator) << node;
    return *this;
  }

  void cases(const Node* operand, std::span<const Node> branches) {
    *this << "CASE ";
    for (size_t i = 0; i + 1 < branches.size(); i += 2) {
      *this << " WHEN (";
      if (operand != nullptr) *this << "(" << *operand << " = ";
      *this << branches[i] << (operand != nullptr ? ")" : "") << ") THEN (" << branches[i + 1]
            << ")";
    }
    *this << " ELSE " << branches.back() << " END";
  }

  void call(const Node& node) {
    const auto args = std::span(node.args).first(node.args.size() - (node.filtered ? 1 : 0));
    if (node.text == "if") {
      cases(nullptr, args);
      return;
    }
    if (node.qualifier == "ARRAY") {
      (*this << "(ARRAY[").join(args, ", ") << "])";
      return;
    }
    if (node.text == "grouping" || node.text == "try") {
      *this << (node.text == "try" ? "TRY" : "GROUPING");
    } else if (node.text == "coalesce" || node.text == "ifnull") {
      *this << "COALESCE";
    } else if (node.window) {
      *this << (node.text == "count_star" ? "count" : node.text);
    } else {
      qualified_name(node);
    }
    (*this << (node.distinct ? "(DISTINCT " : "(")).join(args, ", ");
    if (node.order)
      orderings(args.empty() ? ") WITHIN GROUP ( ORDER BY " : " ORDER BY ", *node.order);
    *this << (node.ignores_nulls ? " IGNORE NULLS)" : ")");
    if (node.filtered) *this << " FILTER (WHERE " << node.args.back() << ")";
    if (node.window) over(*node.window);
  }

  void orderings(std::string_view open, const std::vector<syntax::Ordering>& all) {
    list(open, all, "", [&](const syntax::Ordering& ordering) {
      (ordering.expr ? *this << *ordering.expr : *this << "COLUMNS(*)") << ordering.spelling;
    });
  }

  Speller& edge(const syntax::FrameEdge& edge) {
    constexpr std::array kWords = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                   "UNBOUNDED FOLLOWING"};
    if (edge.amount) *this << *edge.amount;
    return *this << kWords[static_cast<size_t>(edge.kind)];
  }

  void over(const syntax::Window& window) {
    constexpr std::array kUnits = {"RANGE", "ROWS", "GROUPS"};
    *this << " OVER (";
    if (!window.partition_by.empty()) (*this << "PARTITION BY ").join(window.partition_by, ", ");
    orderings(window.partition_by.empty() ? "ORDER BY " : " ORDER BY ", window.order_by);
    if (window.has_frame()) {
      *this << (out_.ends_with('(') ? "" : " ") << kUnits[static_cast<size_t>(window.unit)];
      ((*this << " BETWEEN ").edge(window.start) << " AND ").edge(window.end);
      *this << (window.exclusion.empty() ? "" : " EXCLUDE ") << window.exclusion;
    }
    *this << ")";
  }

  void interval(const Node& node) {
    if (binding::takes_fractions(node.text)) {
      *this << node.text << "(CAST(" << node.args[0] << " AS DOUBLE))";
      return;
    }
    const bool is_short = WordList{"to_hours to_minutes to_microseconds"}.contains(node.text);
    *this << node.text << "(CAST(trunc(CAST(" << node.args[0] << " AS DOUBLE)) AS "
          << (is_short ? "BIGINT))" : "INTEGER))");
  }

  void lambda(const Node& node) {
    const auto parameters = std::span(node.args).first(node.args.size() - 1);
    if (node.text == "lambda") {
      (*this << "(lambda ").join(parameters, ", ") << ": ";
    } else if (parameters.size() > 1) {
      (*this << "(main.\"row\"(").join(parameters, ", ") << ") -> ";
    } else {
      *this << "(" << parameters[0] << " -> ";
    }
    *this << node.args.back() << ")";
  }

  void star(const Node& node) {
    if (!node.qualifier.empty()) name(node.qualifier);
    *this << (node.qualifier.empty() ? "*" : ".*");
    for (const auto& [kind, word] :
         {std::pair(Kind::Column, " EXCLUDE ("), std::pair(Kind::Replace, " REPLACE ("),
          std::pair(Kind::Rename, " RENAME (")}) {
      const auto entries = std::ranges::equal_range(node.args, kind, {}, &Node::kind);
      if (!entries.empty()) (*this << word).join({entries.begin(), entries.end()}, ", ") << ")";
    }
  }

  // Nothing for an empty list.
  template <typename List, typename Spell>
  void list(std::string_view open, const List& items, std::string_view close, Spell spell_item) {
    for (const auto& item : items) {
      *this << (&item == items.data() ? open : ", ");
      spell_item(item);
    }
    if (!items.empty()) *this << close;
  }

  void column_names(std::string_view open, const syntax::Alias& alias) {
    list(open, alias.columns, ")", [&](const syntax::Name& column) { name(column.text); });
  }

  void reader(const Source& source) {
    const bool is_list = source.paths.size() > 1;
    *this << source.name.text << (is_list ? "(main.list_value(" : "(");
    join(source.paths, ", ") << (is_list ? ")" : "");
    list(", ", source.options, "", [&](const syntax::NamedArgument& option) {
      (*this << "(").name(option.name.text);
      *this << " = " << option.value << ")";
    });
    *this << ")";
  }

  void sources(std::span<const syntax::Joined> all) {
    constexpr std::array kWords = {" , ",         " CROSS JOIN ", " INNER JOIN ",
                                   " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ",
                                   " SEMI JOIN ", " ANTI JOIN ",  " POSITIONAL JOIN "};
    for (const syntax::Joined& joined : all) {
      *this << (joined.is_natural ? " NATURAL" : "") << (joined.is_asof ? " ASOF" : "");
      if (&joined != all.data()) *this << kWords[static_cast<size_t>(joined.kind)];
      from(joined.source);
      if (joined.on) *this << " ON (" << *joined.on << ")";
      list(" USING (", joined.shared, ")", [&](const syntax::Name& column) { name(column.text); });
    }
  }

  void from(const Source& source) {
    if (source.kind == Source::Kind::Join) {
      sources(source.joined);
    } else if (source.kind == Source::Kind::Subquery) {
      subquery(*source.subquery);
    } else if (source.kind == Source::Kind::Describe) {
      (*this << "(DESCRIBE ").subquery(*source.subquery) << ")";
    } else if (source.kind == Source::Kind::Function) {
      reader(source);
    } else if (source.kind == Source::Kind::Generator) {
      name(source.name.text);
      (*this << "(").join(source.paths, ", ") << ")";
    } else if (source.kind == Source::Kind::Pivot) {
      from(source.pivot->source);
      *this << (source.pivot->is_reverse ? " UNPIVOT (...)" : " PIVOT (...)");
    } else if (source.kind == Source::Kind::Values) {
      list("(VALUES ", source.rows, ") AS valueslist",
           [&](const std::vector<Node>& row) { (*this << "(").join(row, ", ") << ")"; });
    } else {
      name(source.name.text);
    }
    if (!source.alias.name.text.empty()) (*this << " AS ").name(source.alias.name.text);
    column_names("(", source.alias);
  }

  void core(const syntax::Select& select) {
    list(select.distinct ? "SELECT DISTINCT " : "SELECT ", select.items, "",
         [&](const syntax::Item& item) {
           *this << item.expr;
           if (!item.alias.empty()) (*this << " AS ").name(item.alias);
         });
    if (select.from.kind != Source::Kind::None) (*this << " FROM ").from(select.from);
    if (select.where) *this << " WHERE " << *select.where;
    if (select.group_by_all) *this << " GROUP BY ALL";
    if (select.group_by)
      (*this << " GROUP BY ").join(*select.group_by, ", ")
          << (select.group_by->empty() ? "()" : "");
    if (select.having) *this << " HAVING " << *select.having;
    if (select.qualify) *this << " QUALIFY " << *select.qualify;
  }

  // DuckDB leaves out the space from the second UNION on.
  void branches(const Source& operation) {
    constexpr std::array kWords = {"UNION ", "INTERSECT ", "EXCEPT "};
    const auto [kind, all, by_name] = operation.set_operator;
    subquery(*operation.branches.front()) << " ";
    for (const auto& branch : std::span(operation.branches).subspan(1)) {
      *this << kWords[static_cast<size_t>(kind)] << (all ? "ALL " : "");
      (*this << (by_name ? "BY NAME " : "")).subquery(*branch);
    }
  }

  Speller& subquery(const syntax::Select& select) {
    *this << "(";
    list("WITH ", select.with, "", [&](const syntax::CommonTable& table) {
      name(table.alias.name.text);
      column_names(" (", table.alias);
      (*this << " AS " << table.hint).subquery(*table.query);
    });
    select.from.kind == Source::Kind::SetOperation ? branches(select.from) : core(select);
    orderings(" ORDER BY ", select.order_by);
    if (select.limit) *this << " LIMIT " << *select.limit;
    if (select.skip) *this << " OFFSET " << *select.skip;
    return *this << ")";
  }

  void spell(const Node& node) {
    const std::span<const Node> args = node.args;
    const std::string_view negation = node.negated ? "NOT " : "";
    switch (node.kind) {
      case Kind::Null: *this << "NULL"; break;
      case Kind::Boolean: *this << "CAST('" << node.text.substr(0, 1) << "' AS BOOLEAN)"; break;
      case Kind::Number:
        if (node.qualifier.empty()) append_text(out_, read_number(node.text), 0);
        break;
      case Kind::String: quote(node.text, '\''); break;
      case Kind::Parameter: *this << "$" << node.text; break;
      case Kind::Column: qualified_name(node); break;
      case Kind::Star: star(node); break;
      case Kind::Replace: (*this << args[0] << " AS ").name(node.text); break;
      case Kind::Rename:
        qualified_name(node);
        (*this << " AS ").name(args[0].text);
        break;
      case Kind::Columns: (*this << "COLUMNS(").join(args, ", ") << ")"; break;
      case Kind::Sign: *this << node.text << "(" << args[0] << ")"; break;
      case Kind::Arithmetic:
      case Kind::Infix:
      case Kind::Comparison:
        *this << "(" << args[0] << " " << node.text << " " << args[1] << ")";
        break;
      case Kind::And: (*this << "(").join(args, " AND ") << ")"; break;
      case Kind::Or: (*this << "(").join(args, " OR ") << ")"; break;
      case Kind::Not: *this << "(NOT " << args[0] << ")"; break;
      case Kind::IsNull: *this << "(" << args[0] << " IS " << negation << "NULL)"; break;
      case Kind::IsTruth:
        *this << "(CAST(" << args[0] << " AS BOOLEAN) IS " << (node.negated ? "" : "NOT ")
              << "DISTINCT FROM " << node.text << ")";
        break;
      case Kind::In:
        (*this << "(" << args[0] << " " << negation << "IN (").join(args.subspan(1), ", ") << "))";
        break;
      case Kind::Between:
        *this << "(" << args[0] << " BETWEEN " << args[1] << " AND " << args[2] << ")";
        break;
      case Kind::Case: cases(nullptr, args); break;
      case Kind::SimpleCase: cases(args.data(), args.subspan(1)); break;
      case Kind::Cast:
        *this << node.qualifier << "CAST(" << args[0] << " AS " << node.text << ")";
        break;
      case Kind::Interval: interval(node); break;
      case Kind::Call: call(node); break;
      case Kind::Subquery: subquery(*node.query); break;
      case Kind::Exists: (*this << "EXISTS").subquery(*node.query); break;
      case Kind::AnyItem:
        *this << "(" << args[0] << " " << node.qualifier << " ANY(SELECT unnest(" << args[1]
              << ")))";
        break;
      case Kind::Named:
        name(node.text);
        *this << " := " << args[0];
        break;
      case Kind::Field: {
        const bool is_dotted = args[0].kind == Kind::Column && !args[0].qualifier.empty();
        (*this << (is_dotted ? "" : "(") << args[0] << (is_dotted ? "." : ").")).name(node.text);
        break;
      }
      case Kind::Subscript: (*this << args[0] << "[").join(args.subspan(1), ":") << "]"; break;
      case Kind::Lambda: lambda(node); break;
      case Kind::Any:
        (*this << "(" << args[0] << " " << node.qualifier << " ANY").subquery(*node.query) << ")";
        break;
    }
  }

  std::string out_;
};

}  // namespace

std::string default_name(const Node& expr) {
  Speller speller;
  speller << expr;
  return std::move(speller).take();
}

}  // namespace sluice::sql
