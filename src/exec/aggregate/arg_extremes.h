#pragma once

#include "exec/query_runner.h"

namespace sluice::exec {

// arg_min and arg_max make a group of each value of their second argument. This scans the table
// for the groups' extremes first, and then filters out the values that are no group's.
Task<sql::Query> narrow_arg_extremes(sql::Query query, QueryRunner& runner);

}  // namespace sluice::exec
