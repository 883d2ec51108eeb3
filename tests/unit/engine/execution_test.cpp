#include <climits>
#include <cstdlib>
#include <thread>

#include "support.h"
#include "support/devices.h"

namespace sluice {
namespace {

// Enough work for each row that no machine ends it in one stretch.
std::string long_query() {
  std::string sum = "x";
  // The terms differ, since equal ones are computed only once.
  for (int term = 0; term < 200; ++term) sum += " + sqrt(id + x + " + std::to_string(term) + ")";
  return "select sum(" + sum + ") from t";
}

Connection connect(const Options& options) {
  Connection db(options);
  db.sql(over_files("create table t as select id, k, x from @"));
  return db;
}

// The result, unless it takes more than this many calls.
std::optional<Result> advance(Execution& execution, int calls) {
  for (int call = 0; call < calls; ++call) {
    if (auto result = execution.resume()) return result;
    execution.wait();
  }
  return std::nullopt;
}

void expect_cancelled(Execution& execution) {
  try {
    advance(execution, INT_MAX);
    ADD_FAILURE() << "the statement ran to its end";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::Cancelled);
  }
  EXPECT_TRUE(execution.done());
}

TEST(Execution, YieldsAndCanBeDestroyedOrInterrupted) {
  for (const unsigned threads : {1, 3}) {
    Connection db = connect({.backend = Backend::Cpu, .threads = threads});
    {
      Execution execution = db.start(long_query());
      ASSERT_FALSE(execution.resume());
      EXPECT_THROW(db.sql("select 1"), Error);
    }
    Execution execution = db.start(long_query());
    ASSERT_FALSE(execution.resume());
    std::thread([&] { db.interrupt(); }).join();
    expect_cancelled(execution);
    EXPECT_EQ(rows_of(db.sql("select sum(x) from t")), "1485000.0 ");
  }
}

TEST(Execution, GivesEachResultInTurnAndStopsAtAnError) {
  Connection db({.backend = Backend::Cpu});
  Execution execution = db.start("select 1; select nothing; create table u as select 2");
  EXPECT_EQ(rows_of(advance(execution, INT_MAX).value()), "1 ");
  EXPECT_THROW(advance(execution, INT_MAX), Error);
  EXPECT_TRUE(execution.done());
  EXPECT_THROW(db.sql("select * from u"), Error);
}

// The emulated driver completes one command each time that it is asked.
TEST(Execution, CanBeAbandonedAtEveryStepOnADevice) {
  if (!use_emulator()) GTEST_SKIP() << "the emulated driver needs NVRTC";
  // Room for one of the two columns, so that every query uploads.
  Connection db = connect({.backend = Backend::Cuda, .threads = 1, .memory_limit = 500'000});
  const char* const sql = "select count(*) from t where id between 5 and 9";
  const char* const other = "select count(*) from t where k = 0";
  ASSERT_EQ(rows_of(db.sql(sql)), "5 ");
  int calls = 1;
  for (;; ++calls) {
    ASSERT_EQ(rows_of(db.sql(other)), "17143 ");
    Execution execution = db.start(sql);
    int call = 0;
    while (call < calls && !execution.resume()) ++call;
    if (execution.done()) break;
    if (calls % 2 == 0) continue;
    db.interrupt();
    expect_cancelled(execution);
  }
  EXPECT_GT(calls, 3);
  EXPECT_EQ(rows_of(db.sql(sql)), "5 ");
}

}  // namespace
}  // namespace sluice
