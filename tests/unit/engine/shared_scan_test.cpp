#include <map>
#include <random>

#include "engine/statement_queue.h"
#include "support.h"

namespace sluice::engine {
namespace {

using Outcome = StatementQueue::Outcome;

Connection connect(unsigned threads) {
  Connection db({.backend = Backend::Cpu, .threads = threads});
  db.sql(over_files("create table t as from @") + "; create table u as from t where k < 5");
  return db;
}

// Few literals, so that queries often test the same range.
std::string random_query(std::mt19937& random) {
  const auto pick = [&random](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  std::string filter = "true";
  for (unsigned term = random() % 3; term-- != 0;) {
    filter += pick({" and ", " or "});
    filter += pick({"k < 3", "k >= 3", "id between 20000 and 50000", "id > 110000", "s = 'all'",
                    "s <> 'all'", "s is null", "x * id > 1000", "wide < 0", "s like '%l_'",
                    "s not like '%l_'"});
  }
  const std::string from = pick({"t", "t", "t", "u", "(from t limit 70000)"});
  return fmt::format(
      fmt::runtime(pick({"select count(*), sum(x) filter (k < 3) from {} where {}",
                         "select s, avg(x), max(wide) from {} where {} group by s order by s",
                         "select count(distinct k), min(id) from {} where {}",
                         "select wide % 9973 w, count(*) from {} where {} group by w order by w",
                         "select * from {} where {} order by x desc limit 5",
                         "select id from {} where {} limit 3", "select k from {} where {}"})),
      from, filter);
}

TEST(SharedScan, GivesWhatEachQueryGivesAlone) {
  for (const unsigned threads : {1, 3}) {
    Connection db = connect(threads);
    std::mt19937 random(threads);
    unsigned most_shared = 0;
    for (const size_t count : {2, 5, 40}) {
      std::vector<Statements> queries(count);
      for (Statements& query : queries) query.sql = random_query(random);
      const std::vector<Result> results = db.sql_all(queries);
      ASSERT_EQ(results.size(), count);
      for (size_t index = 0; index < count; ++index) {
        const Result alone = db.sql(queries[index].sql);
        ASSERT_EQ(rows_of(results[index]), rows_of(alone)) << queries[index].sql;
        EXPECT_EQ(alone.queries_in_scan(), 1U);
        most_shared = std::max(most_shared, results[index].queries_in_scan());
      }
    }
    EXPECT_GT(most_shared, 4U);
  }
}

TEST(SharedScan, TestsMoreRangesThanItKeeps) {
  Connection db = connect(1);
  std::string sql = "select count(*)";
  std::string expected = "120000";
  for (int bound = 1; bound <= 40; ++bound) {
    sql += fmt::format(", count(*) filter (id < {})", 1000 * bound);
    expected += fmt::format(",{}", 1000 * bound);
  }
  const std::vector<Statements> queries(2, {sql + " from t"});
  for (const Result& result : db.sql_all(queries)) EXPECT_EQ(rows_of(result), expected + " ");
}

TEST(SharedScan, JoinsOnlyNeighboursOverOneTable) {
  Connection db = connect(2);
  const std::vector<Statements> script = {
      {"select max(k) from t; select max(k) from u; select min(k) from t;"
       "create or replace table t as from u; select max(k) from t"}};
  std::string seen;
  for (const Result& result : db.sql_all(script)) {
    if (result.returns_rows())
      seen += fmt::format("{}by {}, ", rows_of(result), result.queries_in_scan());
  }
  EXPECT_EQ(seen, "6 by 2, 4 by 1, 0 by 2, 4 by 1, ");
}

class Queue : public testing::Test {
 protected:
  Queue() {
    add(0, over_files("create table t as from @"));
    drain();
  }

  void add(u64 ticket, const std::string& sql) { queue.add(ticket, {sql, {}}); }

  // The rows of each ticket's statements, or "error".
  std::map<u64, std::string> drain() {
    std::map<u64, std::string> seen;
    while (!queue.empty()) {
      if (const std::optional<Outcome> outcome = queue.resume()) {
        seen[outcome->ticket] += outcome->result ? rows_of(*outcome->result) : "error";
      } else {
        queue.wait();
      }
    }
    return seen;
  }

  Connection::State db{{.backend = Backend::Cpu, .threads = 3}, exec::native_host()};
  StatementQueue queue{db};
};

TEST_F(Queue, KeepsAnErrorToItsTicket) {
  add(1, "select count(*) from t; select sum(wide * wide) from t; select 3");
  add(2, "select nothing from t");
  add(3, "select max(id) from t; select 4");
  const std::map<u64, std::string> expected = {{1, "120000 error"}, {2, "error"}, {3, "119999 4 "}};
  EXPECT_EQ(drain(), expected);
}

TEST_F(Queue, CancelsAnyTicketsAtAnyStep) {
  std::string slow = "x";
  for (int term = 0; term < 8; ++term) slow += " + sqrt(id + x)";
  for (const int steps : {0, 1, 2, 3}) {
    for (const unsigned cancelled : {1, 2, 5, 7}) {
      for (u64 ticket = 0; ticket < 3; ++ticket)
        add(ticket, fmt::format("select count(*) + {} from t where {} >= 0", ticket, slow));
      std::map<u64, std::string> expected = {{0, "120000 "}, {1, "120001 "}, {2, "120002 "}};
      for (int step = 0; step < steps; ++step) {
        if (const std::optional<Outcome> outcome = queue.resume()) expected.erase(outcome->ticket);
      }
      for (u64 ticket = 0; ticket < 3; ++ticket) {
        if (((cancelled >> ticket) & 1) == 0) continue;
        queue.cancel(ticket);
        expected.erase(ticket);
      }
      EXPECT_EQ(drain(), expected) << steps << " steps, then " << cancelled;
    }
  }
}

}  // namespace
}  // namespace sluice::engine
