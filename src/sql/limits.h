// Every pass over a query recurses, so its size is bounded where it is first built.
#pragma once

#include "base/integers.h"

namespace sluice::sql {

// Of the statements that are submitted together.
inline constexpr size_t kMostSqlBytes = size_t{16} << 20;
// Parentheses, calls and subqueries inside one another, and WITH tables that read one another.
inline constexpr unsigned kMostNesting = 200;
// In one statement. A view counts at each use, so a chain can double at each link.
inline constexpr size_t kMostQueries = 10'000;
inline constexpr size_t kMostJoined = 64;
inline constexpr size_t kMostJoinedSubqueries = 500;  // In one query.
inline constexpr size_t kMostGroupingSets = 4096;
// Of a plan's operators on top of one another, through its WITH tables.
inline constexpr size_t kTallestPlan = 2000;
// Levels of an expression as written, where `a + b + c` has three.
inline constexpr unsigned kMostSyntaxLevels = 500;
// Of an expression with its casts, once aliases are written out.
inline constexpr size_t kMostLevels = 1000;
inline constexpr size_t kMostNodes = 500'000;

}  // namespace sluice::sql
