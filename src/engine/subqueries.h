#pragma once

#include "engine/engine.h"

namespace sluice::engine {

// Runs the subqueries in a statement's expressions, and gives the query with their values in it,
// simplified for a `QueryRunner`. No report tells of their scans.
Task<sql::Query> prepare_query(sql::Query query, Connection::State& connection);

}  // namespace sluice::engine
