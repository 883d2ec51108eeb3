#include "engine/append.h"

#include "exec/row_list.h"
#include "function/binding/build.h"
#include "function/binding/coercion.h"
#include "function/binding/local_time.h"
#include "function/evaluate.h"
#include "io/context.h"
#include "sql/binder/statements/insertion.h"
#include "types/number_text.h"
#include "types/value_text.h"

namespace sluice::engine {
namespace {

// The type in which a value and its cast must be equal. Nothing if a cast loses only what must go.
std::optional<Type> type_that_tells(Type from, Type to) {
  if (to.id == TypeId::Text || (to.is_real() && !from.is_integer())) return std::nullopt;
  if (from.id != TypeId::Text) return from;
  if (to.id == TypeId::Date) return TypeId::Timestamp;
  if (to.id == TypeId::Timestamp) return TypeId::TimestampTz;
  return std::nullopt;
}

[[noreturn]] void fail_as_changed(const Batch& given_and_cast, size_t row) {
  const Vector& cast = given_and_cast.columns[1];
  fail(ErrorKind::Data, "{} would change to {} in a column of {}",
       to_text(given_and_cast.columns[0], row), to_text(cast, row), cast.type().name());
}

// No type holds every number that text can spell, so the digits themselves are checked.
void require_every_digit(const exec::RowList& rows, const ExprPtr& given, const ExprPtr& cast,
                         Workers& workers) {
  const std::vector<ExprPtr> exprs = {given, cast};
  const exec::RowList::Take check = [&](size_t, unsigned, const Batch& values) {
    const auto texts = values.columns[0].values<std::string_view>();
    for (size_t row = 0; row < values.rows; ++row) {
      if (values.columns[0].valid(row) && is_rounded_by(texts[row], cast->type))
        fail_as_changed(values, row);
    }
  };
  run_to_end(rows.evaluate(exprs, check, workers));
}

void require_same_values(const exec::RowList& rows, const ExprPtr& given, const ExprPtr& cast,
                         Workers& workers) {
  if (cast->op == Op::Constant) return;
  if (given->type.id == TypeId::Text && cast->type.is_numeric() && !cast->type.is_real())
    return require_every_digit(rows, given, cast, workers);
  const std::optional<Type> telling = type_that_tells(given->type, cast->type);
  if (!telling) return;
  const std::vector<ExprPtr> exprs = {
      given, cast,
      binding::call(Op::NotDistinct, TypeId::Boolean,
                    {binding::cast_to(*telling, given), binding::cast_to(*telling, cast)})};
  const exec::RowList::Take check = [](size_t, unsigned, const Batch& values) {
    for (size_t row = 0; row < values.rows; ++row) {
      if (values.columns[2].integer(row) == 0) fail_as_changed(values, row);
    }
  };
  run_to_end(rows.evaluate(exprs, check, workers));
}

// `given` is an Input or a constant.
ColumnPtr column_for(const Field& field, const ExprPtr& given, const Segment& segment,
                     Workers& workers) {
  if (given->op == Op::Input && given->type == field.type) return segment.columns[given->index];
  const exec::RowList rows(segment);
  const bool has_values =
      given->op == Op::Input && segment.columns[given->index]->nulls() < segment.rows;
  const std::vector cast(
      1, has_values ? sql::cast_for_column(field, given) : binding::null_of(field.type));
  require_same_values(rows, given, cast.front(), workers);
  return run_to_end(exec::evaluate_to_segments(rows, cast, workers)).front().columns.front();
}

}  // namespace

std::vector<Segment> fit_rows(Table& rows, const Schema& schema, Workers& workers) {
  std::vector<ExprPtr> given(schema.size(), binding::null_of(TypeId::Null));
  std::vector<size_t> places;
  for (const Field& field : rows.schema()) {
    const size_t place = sql::place_of_column(field.name, schema, places);
    if (!field.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", explain_unsupported(field));
    given[place] = make_input(places.size(), field.type);
    places.push_back(place);
  }
  std::vector<Segment> added;
  for (const Segment& segment :
       concatenate_segments(rows.scan(exec::supported_columns(rows.schema()), workers), workers)) {
    added.push_back({.rows = segment.rows});
    for (size_t column = 0; column < schema.size(); ++column) {
      added.back().columns.push_back(io::within("column", schema[column].name, [&] {
        return column_for(schema[column], given[column], segment, workers);
      }));
    }
  }
  return added;
}

void append_rows(std::string_view name, Table& rows, Session& session) {
  exec::Tables& tables = session.database->tables;
  const binding::ZoneScope zone(session.time_zone);
  const Schema schema = sql::table_to_extend(name, tables.catalog())->schema();
  tables.append(name, schema, fit_rows(rows, schema, session.database->workers));
}

}  // namespace sluice::engine
