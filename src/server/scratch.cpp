#include "server/scratch.h"

#include "types/time_zone.h"

#include "base/error.h"

namespace sluice::server {
namespace {

using Kind = sql::syntax::Statement::Kind;

constexpr u64 kMostDefinitionBytes = 64 << 20;
constexpr size_t kMostSchemas = 1024;
constexpr size_t kLongestSchemaName = 1024;
// A page that is still open may use a name without defining it again.
constexpr std::chrono::hours kNameLife{24};

[[noreturn]] void refuse_change() {
  fail(ErrorKind::Unsupported,
       "a server runs only queries, and CREATE TABLE or CREATE VIEW of a query under a new name");
}

u64 bytes_of(Table& table, Workers& workers) {
  u64 bytes = 0;
  for (const Segment& segment : table.scan({}, workers)) {
    for (const ColumnPtr& column : segment.columns) bytes += column ? column->bytes() : 0;
  }
  return bytes;
}

}  // namespace

// With the catalogue's copy, and the nodes that hold both.
u64 ScratchTables::Definition::size() const {
  return 1024 + (2 * (name.size() + view.query.size()));
}

bool ScratchTables::admit(const sql::syntax::Statement& statement) {
  settle();
  switch (statement.kind) {
    case Kind::Select:
    case Kind::Explain:
    case Kind::ExplainAnalyze:
    case Kind::Describe:
    case Kind::Summarize:
    case Kind::ShowTables: return true;
    // Clients share one connection, which stays in UTC.
    case Kind::SetTimeZone:
      if (!names_utc(statement.setting.text)) refuse_change();
      return false;
    case Kind::Create: return define(statement);
    case Kind::Drop: {
      const std::string& name = statement.table.name.text;
      const auto known = by_name_.find(fold_name(name));
      if (known == by_name_.end() && exists(name)) refuse_change();
      if (known != by_name_.end()) release(*known->second);
      return known == by_name_.end();
    }
    case Kind::CreateSchema: {
      const std::string& name = statement.table.name.text;
      if (!tables_.catalog().has_schema(name) &&
          (tables_.catalog().schemas().size() == kMostSchemas || name.size() > kLongestSchemaName))
        fail(ErrorKind::Unsupported, "the server has no room for this schema");
      return true;
    }
    case Kind::DropSchema:
      for (const std::string& name : tables_.catalog().names_in(statement.table.name.text)) {
        if (const auto known = by_name_.find(fold_name(name)); known != by_name_.end())
          release(*known->second);
      }
      return false;
    default: refuse_change();
  }
}

bool ScratchTables::exists(const std::string& name) const {
  return tables_.catalog().find(name) || tables_.catalog().find_view(name) != nullptr;
}

bool ScratchTables::define(const sql::syntax::Statement& create) {
  Definition wanted{.name = create.table.name.text,
                    .view = {.query = create.query_text},
                    .is_table = !create.is_view,
                    .wanted_at = Clock::now()};
  for (const sql::syntax::Name& alias : create.table.columns)
    wanted.view.aliases.push_back(alias.text);
  if (const auto known = by_name_.find(fold_name(wanted.name)); known != by_name_.end())
    return define_again(known->second, wanted);
  // So an app that would load a table which is served already needs no change.
  if (exists(wanted.name) && create.conditional) return false;
  if (exists(wanted.name) || create.query_text.empty()) refuse_change();
  make_room_for(wanted);
  text_bytes_ += wanted.size();
  const std::string key = fold_name(wanted.name);
  by_name_[key] = definitions_.insert(definitions_.end(), std::move(wanted));
  return is_last_unsettled_ = true;
}

bool ScratchTables::define_again(Definitions::iterator known, const Definition& wanted) {
  definitions_.splice(definitions_.end(), definitions_, known);
  known->wanted_at = wanted.wanted_at;
  const bool differs =
      known->view.query != wanted.view.query || known->view.aliases != wanted.view.aliases;
  // Mosaic queries an index in its schema before it hears that creating it failed. If there is
  // none, it scans instead.
  if (differs && tables_.catalog().schema_length(wanted.name) != 0) {
    known->is_contested = true;
    release(*known);
    tables_.drop(known->name);
  }
  if (differs || known->is_contested) {
    fail(ErrorKind::Binding,
         "a client has defined \"{}\" by other SQL, and others may rely on that; use another name",
         wanted.name);
  }
  if (!known->is_table || tables_.catalog().find(known->name)) return false;
  tables_.drop(known->name);
  return is_last_unsettled_ = true;
}

void ScratchTables::make_room_for(const Definition& wanted) {
  while (text_bytes_ + wanted.size() > kMostDefinitionBytes) {
    if (definitions_.empty() || wanted.wanted_at - definitions_.front().wanted_at < kNameLife)
      fail(ErrorKind::Unsupported, "the server has no room for another scratch table or view");
    forget(definitions_.begin());
  }
}

void ScratchTables::settle() {
  if (!is_last_unsettled_) return;
  Definition& last = definitions_.back();
  if (const TablePtr table = tables_.catalog().find(last.name)) {
    last.view.first_schema = table->schema();
    row_bytes_ += last.bytes = std::max<u64>(bytes_of(*table, workers_), 1);
  }
  if (last.was_made && !exists(last.name)) tables_.store_view(last.name, last.view);
  last.was_made = exists(last.name);
  is_last_unsettled_ = false;
  if (!last.was_made) return forget(std::prev(definitions_.end()));
  if (last.bytes > most_bytes_) release(last);
  for (auto oldest = definitions_.begin(); row_bytes_ > most_bytes_; ++oldest) release(*oldest);
}

void ScratchTables::release(Definition& definition) {
  if (definition.bytes == 0) return;
  tables_.store_view(definition.name, definition.view);
  row_bytes_ -= std::exchange(definition.bytes, 0);
}

void ScratchTables::forget(Definitions::iterator definition) {
  if (exists(definition->name)) tables_.drop(definition->name);
  row_bytes_ -= definition->bytes;
  text_bytes_ -= definition->size();
  by_name_.erase(fold_name(definition->name));
  definitions_.erase(definition);
}

}  // namespace sluice::server
