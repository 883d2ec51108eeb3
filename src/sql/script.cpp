#include "sql/script.h"

#include <algorithm>

#include "base/cancellation.h"
#include "function/binding/build.h"
#include "function/binding/local_time.h"
#include "sql/binder/binder.h"
#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "sql/parser/parser.h"
#include "types/time_zone.h"

namespace sluice::sql {
namespace {

using StatementKind = syntax::Statement::Kind;

logical::Plan plan_of(const syntax::Statement& statement, const BindContext& context) {
  return finish_plan(bind_query(*statement.query, context), context.state);
}

// No host or file format is told of an ENUM.
logical::Plan leaving(logical::Plan plan) {
  for (logical::Output& output : plan.outputs) output.expr = binding::without_enums(output.expr);
  return plan;
}

Statement bind_time_zone(const syntax::Name& zone) {
  if (names_utc(zone.text)) return SetTimeZone{};
  placed_at(zone.offset, [&] { return find_time_zone(zone.text); });
  return SetTimeZone{zone.text};
}

// Whether the statement's name is taken. Throws if by the other kind of object.
bool finds_own_kind(const syntax::Statement& statement, const Catalog& catalog) {
  const syntax::Name& name = statement.table.name;
  const bool is_view = catalog.find_view(name.text) != nullptr;
  if (!is_view && !catalog.find(name.text)) return false;
  if (is_view == statement.is_view) return true;
  fail_at(ErrorKind::Binding, name.offset, "\"{}\" already exists as a {}; DROP {} would remove it",
          name.text, is_view ? "view" : "table", is_view ? "VIEW" : "TABLE");
}

Statement bind_create(const syntax::Statement& create, const BindContext& context) {
  const syntax::Name& name = create.table.name;
  const Catalog& catalog = context.environment.catalog;
  const size_t dot = name.text.find('.');
  if (create.is_qualified && dot != std::string::npos && catalog.schema_length(name.text) == 0)
    fail_at(ErrorKind::Binding, name.offset, "the schema \"{}\" does not exist",
            name.text.substr(0, dot));
  if (create.conditional && (catalog.find(name.text) || catalog.find_view(name.text) != nullptr))
    return Nothing{};
  if (finds_own_kind(create, catalog) && !create.or_replace) {
    fail_at(ErrorKind::Binding, name.offset,
            "{} \"{}\" already exists; CREATE OR REPLACE would replace it",
            create.is_view ? "view" : "table", name.text);
  }
  const OpenView open{.prefix = name.text.substr(0, catalog.schema_length(name.text))};
  BindContext inner = context;
  if (create.is_view) inner.views = &open;
  BoundQuery bound = bind_query(*create.query, inner);
  rename_columns(bound.schema, create.table.columns);
  if (create.is_view) {
    View view{.query = create.query_text, .first_schema = std::move(bound.schema)};
    for (const syntax::Name& alias : create.table.columns) view.aliases.push_back(alias.text);
    return CreateView{name.text, std::move(view)};
  }
  return CreateTable{name.text, finish_plan(std::move(bound), context.state)};
}

Statement bind_copy(const syntax::Statement& copy, const BindContext& context) {
  BoundQuery bound = bind_query(*copy.query, context);
  rename_columns(bound.schema, {});
  CopyTo target = bind_copy_target(copy, bound.schema, context);
  target.query = leaving(finish_plan(std::move(bound), context.state));
  return target;
}

Statement bind_drop(const syntax::Statement& drop, const BindContext& context) {
  if (finds_own_kind(drop, context.environment.catalog)) return Drop{drop.table.name.text};
  if (!drop.conditional) fail_unknown_table(drop.table.name, context);
  return Nothing{};
}

Statement bind_show_tables(const Catalog& catalog) {
  std::vector<std::string> names = catalog.names();
  std::erase_if(names, [&](const std::string& name) { return catalog.schema_length(name) != 0; });
  std::ranges::sort(names);
  return ShowTables{std::move(names)};
}

Statement bind_statement(const syntax::Statement& statement, const BindContext& context) {
  switch (statement.kind) {
    case StatementKind::Select: return Select{leaving(plan_of(statement, context))};
    case StatementKind::Describe: return Describe{table_of_description(*statement.query, context)};
    case StatementKind::Summarize: return Summarize{plan_of(statement, context)};
    case StatementKind::Copy: return bind_copy(statement, context);
    case StatementKind::ShowTables: return bind_show_tables(context.environment.catalog);
    case StatementKind::Create: return bind_create(statement, context);
    case StatementKind::Insert: return bind_insert(statement, context);
    case StatementKind::CopyFrom: return bind_copy_from(statement, context);
    case StatementKind::Update:
    case StatementKind::Delete: return bind_row_change(statement, context);
    case StatementKind::AddColumn:
    case StatementKind::ChangeType:
    case StatementKind::DropColumn:
    case StatementKind::RenameColumn:
    case StatementKind::RenameTable: return bind_alter(statement, context);
    case StatementKind::Drop: return bind_drop(statement, context);
    case StatementKind::CreateSchema:
    case StatementKind::DropSchema: return bind_schema(statement, context.environment.catalog);
    case StatementKind::CreateType:
    case StatementKind::DropType: return bind_type(statement, context);
    case StatementKind::SetTimeZone: return bind_time_zone(statement.setting);
    case StatementKind::DisableRules: return DisableRules{statement.setting.text};
    case StatementKind::Export:
    case StatementKind::Import: return bind_transfer(statement, context);
    default:
      return Explain{leaving(plan_of(statement, context)),
                     statement.kind == StatementKind::ExplainAnalyze};
  }
}

}  // namespace

struct Script::Parsed {
  std::string text;
  std::vector<syntax::Statement> statements;
  ParameterValues parameters;
  MemoryCharge charge;
};

Script::Script(std::string text, std::span<const Parameter> parameters)
    : parsed_(std::make_unique<Parsed>()) {
  if (text.size() > kMostSqlBytes) {
    fail(ErrorKind::Unsupported,
         "the SQL is longer than the limit of {} MiB; put its values in a file or a table",
         kMostSqlBytes >> 20);
  }
  parsed_->text = std::move(text);
  try {
    TokenStream tokens(parsed_->text);
    parsed_->statements = parse_statements(tokens);
    parsed_->parameters = read_parameters(tokens.parameters(), parameters);
    parsed_->charge = tokens.take_tree_charge();
  } catch (const PlacedError& error) {
    throw error.shown_in(parsed_->text);
  }
}

Script::Script(Script&& other) noexcept = default;
Script& Script::operator=(Script&& other) noexcept = default;
Script::~Script() = default;

size_t Script::size() const { return parsed_->statements.size(); }

bool Script::is_query(size_t index) const {
  return parsed_->statements[index].kind == StatementKind::Select;
}

const syntax::Statement& Script::as_written(size_t index) const {
  return parsed_->statements[index];
}

Statement Script::bind(size_t index, const Environment& environment) const {
  try {
    const binding::ZoneScope zone(environment.time_zone);
    BindState state;
    return bind_statement(parsed_->statements[index], {environment, parsed_->parameters, state});
  } catch (const PlacedError& error) {
    if (error.kind() == ErrorKind::Cancelled) fail_as_cancelled();
    throw error.shown_in(parsed_->text);
  }
}

}  // namespace sluice::sql
