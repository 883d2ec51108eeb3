#include <algorithm>
#include <ranges>

#include "sql/binder/binder.h"
#include "sql/binder/expression_binder.h"
#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "sql/parser/parser.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice::sql {
namespace {

using syntax::Source;

// `data/flights.csv.gz` is `flights`.
std::string stem_of(std::string_view path) {
  const std::string_view file = path.substr(path.find_last_of("/\\") + 1);
  return std::string(file.substr(0, file.find('.')));
}

TablePtr open_files(const FileRequest& request, size_t offset, const BindContext& context) {
  return placed_at(offset, [&] { return context.environment.open_files(request); });
}

Relation open_path(const syntax::Name& path, const BindContext& context) {
  return {stem_of(path.text), open_files({.patterns = {path.text}}, path.offset, context)};
}

FileFormat format_read_by(std::string_view function) {
  if (function.starts_with("read_csv")) return FileFormat::Csv;
  return function.find("json") != std::string_view::npos ? FileFormat::Json : FileFormat::Parquet;
}

// A name in double quotes is as good as a string here.
std::string option_text(const syntax::Node& value, const BindContext& context) {
  return value.kind == syntax::Kind::Column ? value.text : constant_text(value, context);
}

// Readers know each type by one name.
std::string usual_type_name(const std::string& spelled, size_t offset) {
  try {
    TokenStream tokens(spelled);
    const Type type = parse_type(tokens).type;
    if (tokens.peek().kind != TokenKind::End) tokens.refuse("the type " + spelled);
    return type.name();
  } catch (const PlacedError& error) {
    fail_at(error.kind(), offset, "{}", error.what());
  }
}

std::string items_as_json(const syntax::NamedArgument& option, const BindContext& context) {
  const bool is_struct = !option.items.front().name.text.empty();
  std::string json = is_struct ? "{" : "[";
  for (const syntax::NamedArgument& item : option.items) {
    if (json.size() > 1) json += ',';
    if (is_struct) {
      append_json_string(json, item.name.text);
      json += ':';
    }
    const std::string text = option_text(item.value, context);
    append_json_string(json, fold_name(option.name.text).ends_with("names")
                                 ? text
                                 : usual_type_name(text, item.value.offset));
  }
  return json + (is_struct ? '}' : ']');
}

Relation open_reader(const Source& source, const BindContext& context) {
  FileRequest request{format_read_by(source.name.text)};
  for (const syntax::Node& path : source.paths) {
    request.patterns.push_back(constant_text(path, context));
  }
  for (const syntax::NamedArgument& option : source.options) {
    const syntax::Name& name = option.name;
    std::string text =
        option.items.empty() ? option_text(option.value, context) : items_as_json(option, context);
    if (!request.options.emplace(fold_name(name.text), std::move(text)).second) {
      fail_at(ErrorKind::Binding, name.offset, "the option {} is given twice", name.text);
    }
  }
  return {source.name.text, open_files(request, source.name.offset, context)};
}

Vector values_column(const Source& source, size_t column, const BindContext& context) {
  std::vector<Operand> cells;
  cells.reserve(source.rows.size());
  for (const auto& row : source.rows) {
    cells.push_back(bind_constant(row[column], context.parameters));
  }
  Type type =
      placed_at(source.rows[0][column].offset, [&] { return common_type(cells, Meeting::Choice); });
  if (type.id == TypeId::Null) type = TypeId::Integer;
  Vector values(type, 0);
  for (size_t row = 0; row < cells.size(); ++row) {
    values.append(constant_value(cells[row].expr, type, source.rows[row][column].offset));
  }
  return values;
}

Relation make_values(const Source& source, const BindContext& context) {
  const size_t width = source.rows[0].size();
  for (const auto& row : source.rows) {
    if (row.size() != width) {
      fail_at(ErrorKind::Binding, row[0].offset, "this row has {} values, but the first has {}",
              row.size(), width);
    }
  }
  Schema schema;
  Batch batch{.rows = source.rows.size()};
  for (size_t column = 0; column < width; ++column) {
    batch.columns.push_back(values_column(source, column, context));
    schema.push_back({"col" + std::to_string(column), batch.columns.back().type()});
  }
  Workers this_thread(1);
  return {source.name.text, make_table(std::move(schema), {encode_segment(batch, this_thread)})};
}

// A WITH table is bound where it is read, and sees only those defined before it.
std::optional<BoundQuery> bind_common_table(std::string_view name, BindContext context) {
  for (const VisibleTables* level = context.with; level != nullptr; level = level->outer) {
    for (size_t index = 0; index < level->own.size(); ++index) {
      const auto& [alias, query, hint] = level->own[index];
      if (!equal_ignoring_case(alias.name.text, name)) continue;
      const VisibleTables earlier{level->own.first(index), level->outer};
      context.with = &earlier;
      BoundQuery bound = bind_query(*query, context);
      rename_columns(bound.schema, alias.columns);
      return bound;
    }
  }
  return std::nullopt;
}

// A view sees none of its reader's WITH tables. Its errors point at its name, as its text is gone.
BoundQuery bind_view(const View& view, const syntax::Name& name, BindContext context) {
  for (const OpenView* open = context.views; open != nullptr; open = open->outer) {
    if (open->view == &view)
      fail_at(ErrorKind::Binding, name.offset, "the view \"{}\" reads itself", name.text);
  }
  const OpenView open{&view, context.views};
  context.views = &open;
  context.with = nullptr;
  try {
    TokenStream tokens(view.query);
    BoundQuery bound = bind_query(*parse_query(tokens), context);
    std::vector<syntax::Name> aliases;
    for (const std::string& alias : view.aliases) aliases.push_back({alias});
    rename_columns(bound.schema, aliases);
    return bound;
  } catch (const PlacedError& error) {
    fail_at(error.kind(), name.offset, "in the view \"{}\": {}", name.text, error.what());
  }
}

Relation find_relation(const syntax::Name& name, const BindContext& context) {
  if (auto common = bind_common_table(name.text, context)) {
    return {name.text, nullptr, std::move(common)};
  }
  if (TablePtr table = context.environment.catalog.find(name.text)) {
    return {name.text, std::move(table)};
  }
  if (const View* const view = context.environment.catalog.find_view(name.text)) {
    return {name.text, nullptr, bind_view(*view, name, context)};
  }
  if (name.text.find_first_of("./") == std::string::npos) fail_unknown_table(name, context);
  return open_path(name, context);
}

void check_distinct_names(std::span<const syntax::CommonTable> tables) {
  for (size_t index = 0; index < tables.size(); ++index) {
    const syntax::Name& name = tables[index].alias.name;
    const auto clashes = [&](const auto& other) {
      return equal_ignoring_case(other.alias.name.text, name.text);
    };
    if (std::ranges::any_of(tables.first(index), clashes)) {
      fail_at(ErrorKind::Binding, name.offset, "WITH defines \"{}\" twice", name.text);
    }
  }
}

}  // namespace

Query every_column_of(const TablePtr& table) {
  Query query{.table = table};
  for (const Field& field : table->schema())
    query.outputs.push_back(
        {field.name, make_input(query.outputs.size(), field.type), field.origin});
  return query;
}

std::string constant_text(const syntax::Node& node, const BindContext& context) {
  // A path need not be UTF-8, as other text must.
  if (node.kind == syntax::Kind::String) return node.text;
  const ExprPtr constant = node.kind == syntax::Kind::Parameter
                               ? make_constant(context.parameters.at(fold_name(node.text)))
                               : bind_constant(node, context.parameters).expr;
  const Vector text = constant_value(constant, TypeId::Text, node.offset);
  if (!text.valid(0)) {
    fail_at(ErrorKind::Binding, node.offset, "a path or an option cannot be NULL");
  }
  return to_text(text, 0);
}

void fail_unknown_table(const syntax::Name& name, const BindContext& context) {
  const std::vector<std::string> tables = context.environment.catalog.names();
  std::vector<std::string_view> known(tables.begin(), tables.end());
  for (const VisibleTables* level = context.with; level != nullptr; level = level->outer) {
    for (const syntax::CommonTable& table : level->own) known.push_back(table.alias.name.text);
  }
  fail_at(ErrorKind::Binding, name.offset, "unknown table \"{}\"{}", name.text,
          suggest(name.text, known));
}

Relation bind_source(const Source& source, const BindContext& context) {
  switch (source.kind) {
    case Source::Kind::Table: return find_relation(source.name, context);
    case Source::Kind::File: return open_path(source.name, context);
    case Source::Kind::Function: return open_reader(source, context);
    case Source::Kind::Subquery:
      return {"unnamed_subquery", nullptr, bind_query(*source.subquery, context)};
    case Source::Kind::Values: return make_values(source, context);
    default: return {};
  }
}

BoundQuery bind_query(const syntax::Select& select, BindContext context) {
  if (++context.depth > kMostNesting) refuse_nesting(select.offset);
  if (++context.state.queries > kMostQueries) {
    fail_at(ErrorKind::Unsupported, select.offset,
            "a statement of more than {} queries, with its views and WITH tables written out, is "
            "not supported",
            kMostQueries);
  }
  check_distinct_names(select.with);
  const VisibleTables visible{select.with, context.with};
  context.with = &visible;
  if (select.from.kind == Source::Kind::Union) return bind_union(select, context);
  if (select.from.kind == Source::Kind::Join) return bind_join(select, context);
  Relation relation = bind_source(select.from, context);
  const syntax::Alias& alias = select.from.alias;
  std::string name = alias.name.text.empty() ? relation.name : alias.name.text;

  Query source{.table = relation.table};
  // A table's schema is not copied unless it must change, since it may be wide.
  if (relation.table && alias.columns.empty()) {
    return bind_clauses(select, Scope(std::move(name), relation.table->schema()), std::move(source),
                        context);
  }
  Schema schema = relation.table ? relation.table->schema() : Schema();
  std::vector<Extent> extents;
  if (relation.subquery) {
    source.subquery = std::make_shared<Query>(std::move(relation.subquery->query));
    schema = std::move(relation.subquery->schema);
    extents = std::move(relation.subquery->extents);
  }
  rename_columns(schema, alias.columns);
  return bind_clauses(select, Scope(std::move(name), schema, std::move(extents)), std::move(source),
                      context);
}

BoundQuery bind_outermost(const syntax::Select& select, const BindContext& context) {
  BoundQuery bound = bind_query(select, context);
  bound.query.subqueries = std::move(context.state.subqueries);
  return bound;
}

}  // namespace sluice::sql
