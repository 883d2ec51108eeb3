#include "engine/subqueries.h"

#include "exec/query_runner.h"
#include "exec/sorted_list.h"
#include "physical/simplify.h"
#include "sql/binder/subquery_values.h"

namespace sluice::engine {
namespace {

Vector value_of(sql::Subquery::Kind kind, const io::Rows& rows) {
  Vector column(rows.schema[0].type, 0);
  for (const Batch& batch : rows.batches) column.append(batch.columns[0]);
  if (kind == sql::Subquery::Kind::Exists)
    return Vector::of_integer(TypeId::Boolean, column.size() == 0 ? 0 : 1);
  if (column.size() > 1)
    fail(ErrorKind::Data, "more than one row was returned by a subquery used as an expression");
  if (column.size() == 0) return Vector::nulls(column.type(), 1);
  return column;
}

}  // namespace

Task<sql::Query> prepare_query(sql::Query query, Connection::State& connection) {
  const std::vector<sql::Subquery> subqueries = std::exchange(query.subqueries, {});
  std::vector<Vector> values;
  for (const sql::Subquery& subquery : subqueries) {
    const sql::Query ready = physical::simplify(sql::with_subquery_values(*subquery.query, values));
    exec::Dispatcher dispatcher(exec::Mode::Run, connection.router, connection.workers);
    exec::QueryRunner runner(dispatcher, connection.tables, connection.workers);
    const io::Rows rows = co_await runner.to_rows(ready);
    if (subquery.kind == sql::Subquery::Kind::List) {
      Vector list =
          co_await exec::sorted_list(rows.schema[0].type, rows.batches, connection.workers);
      values.push_back(std::move(list));
    } else {
      values.push_back(value_of(subquery.kind, rows));
    }
  }
  if (!values.empty()) query = sql::with_subquery_values(std::move(query), values);
  co_return physical::simplify(std::move(query));
}

}  // namespace sluice::engine
