#include <algorithm>
#include <ranges>

#include "base/url.h"
#include "function/binding/local_time.h"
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

// A table's schema is not copied unless it must change, since it may be wide.
Relation scan_of(const TablePtr& table, const std::string& name, const syntax::Alias& alias,
                 BindState& state) {
  std::shared_ptr<const Schema> fields(table, &table->schema());
  if (!alias.columns.empty()) {
    Schema renamed = *fields;
    rename_columns(renamed, alias.columns);
    fields = std::make_shared<Schema>(std::move(renamed));
  }
  logical::NodePtr scan = logical::make_scan(table, name, state.ids);
  auto& own = *scan->as<logical::Scan>();
  if (!alias.name.text.empty()) own.alias = alias.name.text;
  Scope scope(own.alias, std::move(fields), own.first);
  return {std::move(scan), std::move(scope)};
}

Relation rows_of(BoundQuery query, const std::string& name, const syntax::Alias& alias,
                 BindState& state) {
  return as_relation(std::move(query), alias.name.text.empty() ? name : alias.name.text,
                     alias.columns, state);
}

Relation open_files(const FileRequest& request, const std::string& name, const Source& source,
                    const BindContext& context) {
  const TablePtr table =
      placed_at(source.name.offset, [&] { return context.environment.open_files(request); });
  return scan_of(table, name, source.alias, context.state);
}

Relation open_path(const Source& source, const BindContext& context) {
  return open_files({.patterns = {source.name.text}}, stem_of(without_secrets(source.name.text)),
                    source, context);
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
  const Type type = type_spelled(spelled, offset);
  if (!readers_give(type))
    refuse_at(offset,
              fmt::format("reading a column as {}, and not as VARCHAR that a cast then converts,",
                          type.name()));
  return type.name();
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
  return open_files(request, source.name.text, source, context);
}

// A view sees none of its reader's WITH tables. Its errors point at its name, as its text is gone.
BoundQuery bind_view(const View& view, const syntax::Name& name, BindContext context) {
  for (const OpenView* open = context.views; open != nullptr; open = open->outer) {
    if (open->view == &view)
      fail_at(ErrorKind::Binding, name.offset, "the view \"{}\" reads itself", name.text);
  }
  const OpenView open{&view, context.views,
                      name.text.substr(0, context.environment.catalog.schema_length(name.text))};
  context.views = &open;
  context.with = nullptr;
  context.outer = nullptr;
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

// A view finds the tables of its own schema by their bare names.
syntax::Name name_in_catalog(const syntax::Name& name, const BindContext& context) {
  if (context.views == nullptr || context.views->prefix.empty()) return name;
  const auto exists = [&catalog = context.environment.catalog](const std::string& text) {
    return catalog.find(text) || catalog.find_view(text) != nullptr;
  };
  const std::string near = context.views->prefix + name.text;
  if (!exists(near)) return name;
  // The parser has dropped any `main.` that would tell them apart.
  if (exists(name.text))
    refuse_at(name.offset, "a bare name that both main and the view's schema have");
  return {near, name.offset};
}

Relation find_relation(const Source& source, const BindContext& context) {
  if (std::optional<BoundQuery> common = bind_common_table(source.name, context))
    return rows_of(std::move(*common), source.name.text, source.alias, context.state);
  const Catalog& catalog = context.environment.catalog;
  const syntax::Name name = name_in_catalog(source.name, context);
  if (const TablePtr table = catalog.find(name.text))
    return scan_of(table, name.text, source.alias, context.state);
  if (const View* const view = catalog.find_view(name.text))
    return rows_of(bind_view(*view, name, context), name.text, source.alias, context.state);
  if (catalog.schema_length(name.text) != 0) fail_unknown_table(name, context);
  if (const TablePtr table = find_catalog_table(fold_name(name.text), catalog))
    return scan_of(table, name.text, source.alias, context.state);
  if (name.text.find_first_of("./") != std::string::npos) return open_path(source, context);
  const auto& find_in_host = context.environment.find_host_table;
  const TablePtr table =
      find_in_host ? placed_at(name.offset, [&] { return find_in_host(name.text); }) : nullptr;
  if (!table) fail_unknown_table(name, context);
  return scan_of(table, name.text, source.alias, context.state);
}

Relation all_rows_of(const Source& source, const BindContext& context) {
  switch (source.kind) {
    case Source::Kind::Table: return find_relation(source, context);
    case Source::Kind::File: return open_path(source, context);
    case Source::Kind::Function: return open_reader(source, context);
    case Source::Kind::Subquery:
      return rows_of(bind_query(*source.subquery, context), "unnamed_subquery", source.alias,
                     context.state);
    case Source::Kind::Describe:
      return scan_of(table_of_description(*source.subquery, context), "unnamed_subquery",
                     source.alias, context.state);
    case Source::Kind::Values:
      return rows_of(bind_values(source.rows, context), source.name.text, source.alias,
                     context.state);
    case Source::Kind::Generator: {
      const bool lists_functions = source.name.text == "sluice_functions";
      if (lists_functions && !source.paths.empty())
        fail_at(ErrorKind::Binding, source.name.offset, "sluice_functions takes no arguments");
      if (const TablePtr table =
              lists_functions ? table_of_functions() : bind_series(source, context))
        return scan_of(table, source.name.text, source.alias, context.state);
      return rows_of(bind_items(source, context), source.name.text, source.alias, context.state);
    }
    case Source::Kind::Pivot: {
      BindContext inner = context;
      if (++inner.depth > kMostNesting) refuse_nesting(source.name.offset);
      return rows_of((source.pivot->is_reverse ? bind_unpivot : bind_pivot)(source, inner),
                     "unnamed_pivot", source.alias, context.state);
    }
    case Source::Kind::Join: return bind_join(source, context);
    default: return {logical::make_one_row(context.state.ids)};
  }
}

size_t height_of(const logical::Node& node,
                 std::unordered_map<const logical::Cte*, size_t>& known) {
  size_t height = 0;
  for (const logical::NodePtr& input : node.inputs)
    height = std::max(height, height_of(*input, known));
  if (const auto* const ref = node.as<logical::CteRef>()) {
    if (!known.contains(ref->cte.get()))
      known.emplace(ref->cte.get(), height_of(*ref->cte->plan, known));
    height = known.at(ref->cte.get());
  }
  if (height == kTallestPlan)
    fail(ErrorKind::Unsupported, "a query of more than {} steps in a row is not supported", height);
  return height + 1;
}

}  // namespace

Relation as_relation(BoundQuery query, std::string name, std::span<const syntax::Name> renamed,
                     BindState& state) {
  rename_columns(query.schema, renamed);
  const logical::ColumnId first = state.ids.take(query.outputs.size());
  std::vector<logical::Computed> columns;
  columns.reserve(query.outputs.size());
  for (ExprPtr& output : query.outputs)
    columns.push_back({first + columns.size(), std::move(output)});
  return {logical::make_project(std::move(query.plan), std::move(columns)),
          Scope(std::move(name), std::make_shared<Schema>(std::move(query.schema)), first)};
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
    for (const syntax::CommonTable& table : level->clause->tables.first(level->count))
      known.push_back(table.alias.name.text);
  }
  fail_at(ErrorKind::Binding, name.offset, "unknown table \"{}\"{}", name.text,
          suggest(name.text, known));
}

Relation bind_source(const Source& source, const BindContext& context) {
  return sample_of(all_rows_of(source, context), source.sample.get(), context);
}

const Circumstances& BindContext::circumstances(std::string_view feature, size_t offset) const {
  if (environment.circumstances == nullptr)
    refuse_at(offset, std::string(feature) + " on a cluster");
  return *environment.circumstances;
}

bool BindContext::is_in_recursion() const {
  for (const VisibleTables* level = with; level != nullptr; level = level->outer) {
    if (level->recursing != nullptr && level->recursing->is_read) return true;
  }
  return false;
}

ExprPtr BindContext::new_seed(std::string_view feature, size_t offset) const {
  if (is_in_recursion()) refuse_at(offset, std::string(feature) + " in a recursive WITH");
  const u64 seed = mix_hash(circumstances(feature, offset).seed, ++state.seeds);
  return integer_of(TypeId::BigInt, static_cast<i64>(seed));
}

BoundQuery bind_query(const syntax::Select& select, BindContext context, Recursing* recursing) {
  if (++context.depth > kMostNesting) refuse_nesting(select.offset);
  if (++context.state.queries > kMostQueries) {
    fail_at(ErrorKind::Unsupported, select.offset,
            "a statement of more than {} queries, with its views written out, is not supported",
            kMostQueries);
  }
  check_distinct_names(select.with);
  WithClause clause{select.with, context.outer};
  clause.bound.resize(select.with.size());
  const VisibleTables visible{&clause, select.with.size(), context.with};
  context.with = &visible;
  if (select.from.kind == Source::Kind::SetOperation)
    return bind_set_operation(select, context, recursing);
  return bind_clauses(
      select, sample_of(bind_source(select.from, context), select.sample.get(), context), context);
}

bool readers_give(Type type) {
  return type.id == TypeId::Text ||
         (!type.is_bytes() && type.id != TypeId::Enum && !binding::is_zoned(type));
}

logical::Plan finish_plan(BoundQuery bound, BindState& state) {
  logical::Plan plan{std::move(bound.plan), {}, std::move(state.subqueries), state.ids};
  plan.outputs.reserve(bound.outputs.size());
  for (Field& field : bound.schema)
    plan.outputs.push_back({std::move(field.name),
                            binding::typed_throughout(bound.outputs[plan.outputs.size()]),
                            field.origin});
  std::unordered_map<const logical::Cte*, size_t> heights;
  for (const logical::Subquery& subquery : plan.subqueries) height_of(*subquery.plan, heights);
  height_of(*plan.root, heights);
  return plan;
}

}  // namespace sluice::sql
