#include "support.h"

namespace sluice {
namespace {

class Queries : public testing::TestWithParam<unsigned> {
 protected:
  std::string run(const std::string& sql) { return rows_of(db_.sql(over_files(sql))); }

 private:
  Connection db_{{.backend = Backend::Cpu, .threads = GetParam()}};
};
INSTANTIATE_TEST_SUITE_P(Threads, Queries, testing::Values(1, 5));

TEST_P(Queries, MergeGroupsOfAllSegments) {
  EXPECT_EQ(run("select count(*), count(s), sum(id), avg(x), max(wide), min(s) from @"),
            "120000,108000,7199940000,12.375,14399760001,all ");
  EXPECT_EQ(run("select s, count(*) from @ group by s order by s"),
            "all,48000 file0,20000 file1,20000 file2,20000 ,12000 ");
  EXPECT_EQ(run("select count(distinct s), sum(distinct x), count(distinct wide) from @"),
            "4,1237.5,120000 ");
  EXPECT_EQ(run("select count(*), max(n) from (select count(*) n from @ group by wide // 2, k)"),
            "120000,1 ");
  EXPECT_EQ(run("select (id % 3 + k * 0)::varchar, sum(id::hugeint * wide) filter (id < 4) from @ "
                "group by 1 order by 1"),
            "0,27 1,1 2,8 ");
  EXPECT_EQ(run("select sum(case id when 1 then 1e300 when 50000 then 1e-300 "
                "when 100000 then -1e300 else x * 0 end) from @"),
            "1e-300 ");
}

TEST_P(Queries, SliceRowsAcrossSegments) {
  EXPECT_EQ(run("select id, s from @ limit 2 offset 39999"), "39999,file0 40000, ");
  EXPECT_EQ(run("select id from @ where x = 0 limit 2 offset 799"), "79900 80000 ");
  EXPECT_EQ(run("select id from @ order by x desc limit 2 offset 399"), "39999 40099 ");
  EXPECT_EQ(run("select id from @ where k = 1 order by s desc, -wide limit 2"), "119995 119981 ");
  EXPECT_EQ(run("select id from @ order by k, id desc offset 119998"), "13 6 ");
}

TEST_P(Queries, JoinByEveryMethod) {
  const auto joined = [this](const std::string& sql) { return run("with t as (from @) " + sql); };
  EXPECT_EQ(joined("select count(*), sum(b.id) from t a join t b using (wide)"),
            "120000,7199940000 ");
  EXPECT_EQ(joined("select count(*), count(a.id) from t a full join t b on a.id = b.id + 100000"),
            "220000,120000 ");
  EXPECT_EQ(joined("select count(*) from t a join (from t where id < 14) b using (k)"), "240000 ");
  EXPECT_EQ(joined("select count(*) from t a join t b using (s, wide)"), "108000 ");
  EXPECT_EQ(joined("select count(*) from t a join t b on a.id between b.id and b.id + 1"),
            "239999 ");
  EXPECT_EQ(joined("select count(*) from t a join t b on a.id = b.id or a.id = b.id + 1"),
            "239999 ");
  EXPECT_EQ(
      joined("select sum(a.id - b.id) from t a asof join t b on a.id >= b.id and b.id % 10 = 0"),
      "540000 ");
  EXPECT_EQ(joined("select count(*) from t a anti join t b on a.k = b.k and a.id < b.id"), "7 ");
}

TEST_P(Queries, CombineQueries) {
  const auto nested = [this](const std::string& sql) { return run("with t as (from @) " + sql); };
  EXPECT_EQ(nested("select sum((select count(*) from t b where b.k = a.k and b.id < a.id)) from t "
                   "a where id < 21"),
            "21 ");
  EXPECT_EQ(nested("select count(*) from (select id from t except all select 2 * id from t)"),
            "60000 ");
  EXPECT_EQ(nested("select count(*), sum(n) from (select count(*) n from t group by cube (k, s))"),
            "48,480000 ");
  EXPECT_EQ(run("with recursive r(n) as (select max(id) from @ union select n // 2 from r) select "
                "count(*) from r"),
            "18 ");
}

TEST_P(Queries, FailOnlyForRowsThatAreNeeded) {
  const std::string sql = "select id from @ where (id + k)::smallint >= 0 limit ";
  EXPECT_EQ(run(sql + "2"), "0 1 ");
  EXPECT_THROW(run(sql + "50000"), Error);
}

std::string explain(const std::string& sql) {
  std::ostringstream out;
  Connection({.backend = Backend::Cpu}).sql(over_files("explain " + sql)).write(Format::Json, out);
  return out.str();
}

TEST(Explain, ComputesNoValue) {
  for (const char* sql : {"select ln(count(*)) from @", "select s::int from @ order by 1"}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, R"("rows":120000,)", explain(sql));
  }
}

TEST(Explain, CountsRowsOnceHoweverManyPassesReadThem) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, R"("rows":120000,)",
                      explain("select count(distinct k), count(distinct s) from @"));
}

TEST(Explain, ReportsTheDensityOfTheFilterAndNotOfTheLimit) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, R"("actual_density":0.4,)",
                      explain("analyze select id from @ where s = 'all' order by wide limit 3"));
}

}  // namespace
}  // namespace sluice
