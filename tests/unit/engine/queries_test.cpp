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
