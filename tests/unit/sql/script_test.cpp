// The shape of bound statements. What the SQL means is checked against DuckDB in tests/oracle.
#include "sql/script.h"

#include <gtest/gtest.h>

#include "types/value_text.h"

namespace sluice::sql {
namespace {

class ScriptTest : public testing::Test {
 protected:
  ScriptTest() {
    catalog_.put("t", make_table({{"a", TypeId::TinyInt},
                                  {"b", TypeId::Double},
                                  {"s", TypeId::Text},
                                  {"blob", TypeId::Null, "binary"}},
                                 {}));
  }

  Statement bind(const std::string& text, const std::vector<Parameter>& parameters = {}) {
    const auto open = [&](const FileRequest& request) {
      opened = request;
      return catalog_.find("t");
    };
    return Script(text, parameters).bind(0, {catalog_, open});
  }
  logical::Plan query(const std::string& text) { return std::get<Select>(bind(text)).query; }
  ExprPtr expr(const std::string& text) {
    return query("select " + text + " from t").outputs[0].expr;
  }

  std::string error(const std::string& text, const std::vector<Parameter>& parameters = {}) {
    try {
      bind(text, parameters);
    } catch (const Error& error) {
      return error.what();
    }
    return "no error";
  }

  FileRequest opened;

 private:
  Catalog catalog_;
};

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST_F(ScriptTest, FoldsConstantsUnlessTheyFail) {
  EXPECT_EQ(to_text(*expr("1 + 2 * 1.5")->values, 0), "4.0");
  EXPECT_EQ(expr("sqrt(-1)")->op, Op::Call);
  EXPECT_EQ(expr("case when false then sqrt(-1) else 2 end")->op, Op::Constant);
  EXPECT_TRUE(query("from t where true").root->is<logical::Scan>());
}

TEST_F(ScriptTest, ALiteralAdaptsWithoutCastingTheColumn) {
  EXPECT_EQ(expr("a < 100")->args[0]->op, Op::Input);
  EXPECT_EQ(expr("a < 300")->args[0]->op, Op::Cast);
}

TEST_F(ScriptTest, FlattensChainsAndSortsLists) {
  EXPECT_EQ(expr("a > 0 and (b between 1 and 2 and s = 'x')")->args.size(), 4U);
  EXPECT_EQ(expr(repeated("a = 1 or ", 5000) + "a = 2")->args.size(), 5001U);
  const ExprPtr list = expr("s in ('b', 'a', 'b')");
  ASSERT_EQ(list->values->size(), 2U);
  EXPECT_EQ(to_text(*list->values, 0), "a");
}

TEST_F(ScriptTest, SharesEqualKeysAndAggregates) {
  const logical::Plan plan = query(
      "select count(1), sum(b) total, a + 1 from t group by 3, t.a + 1 having total > count(*) "
      "order by SUM(B)");
  const auto& grouped = *plan.root->inputs[0]->inputs[0]->as<logical::Aggregate>();
  ASSERT_EQ(grouped.keys.size(), 1U);
  ASSERT_EQ(grouped.aggregates.size(), 2U);
  EXPECT_EQ(plan.outputs[2].expr->index, grouped.keys[0].id);
  EXPECT_EQ(plan.root->as<logical::Sort>()->keys[0].expr->index, grouped.aggregates[1].id);
}

TEST_F(ScriptTest, DistinctIsAGrouping) {
  const logical::Plan plan = query("select distinct a, a from t");
  EXPECT_EQ(plan.root->as<logical::Aggregate>()->keys.size(), 1U);
  EXPECT_TRUE(plan.root->inputs[0]->is<logical::Scan>());
}

TEST_F(ScriptTest, BindsAWithTableOnceForAllItsReaders) {
  const logical::Plan plan = query("with c as (select count(*) from t) from c, c d");
  const auto& sides = plan.root->inputs;
  EXPECT_EQ(sides[0]->inputs[0]->as<logical::CteRef>()->cte,
            sides[1]->inputs[0]->as<logical::CteRef>()->cte);
}

TEST_F(ScriptTest, PassesOnPathsAndOptions) {
  bind("from read_csv(['x.csv', ?], HEADER = true, delim := ';')", {{"", "VARCHAR", "y.csv"}});
  EXPECT_EQ(
      opened,
      (FileRequest{FileFormat::Csv, {"x.csv", "y.csv"}, {{"header", "true"}, {"delim", ";"}}}));
  bind("select flights.a from 'data/flights.parquet'");
  EXPECT_EQ(opened, (FileRequest{FileFormat::ByExtension, {"data/flights.parquet"}}));
}

TEST_F(ScriptTest, AnUnsupportedColumnOnlyPassesThrough) {
  Workers workers(1);
  const TablePtr rows = std::get<Describe>(bind("describe select * from (from t)")).rows;
  const Vector type = rows->scan({}, workers).front().columns[1]->decode(3, 1);
  EXPECT_EQ(type.values<std::string_view>()[0], "binary");
  EXPECT_NE(error("select blob is null from (from t)").find("binary"), std::string::npos);
}

TEST_F(ScriptTest, CreateAndDropCheckTheCatalogue) {
  EXPECT_TRUE(std::holds_alternative<Nothing>(bind("create table if not exists T as select 1")));
  EXPECT_TRUE(std::holds_alternative<Nothing>(bind("drop table if exists u")));
  EXPECT_EQ(std::get<CreateTable>(bind("create or replace temp table t as select 1 a, 2 a"))
                .query.outputs[1]
                .name,
            "a_1");
  EXPECT_EQ(Script("; select 1;; drop table t -- done", {}).size(), 2U);
}

TEST_F(ScriptTest, AnErrorShowsItsPlace) {
  EXPECT_EQ(error("select a,\n  'é', blub from t"),
            "line 2, column 8: unknown column \"blub\"; did you mean \"blob\"?\n    'é', blub from "
            "t\n         ^");
  EXPECT_EQ(error("select 1", {{"", "INTEGER", "1"}}),
            "the SQL has no parameter $1, but a value was given for it");
}

TEST_F(ScriptTest, RefusesWhatWouldExhaustTheStackOrTheClock) {
  const auto nested = [](const std::string& open, const std::string& core, const std::string& close,
                         int times) {
    return repeated(open, times) + core + repeated(close, times);
  };
  for (const std::string& text : {
           "select " + nested("(", "1", ")", 100'000),
           "select " + repeated("- ", 100'000) + "1",
           "select 1" + repeated(" + 1", 100'000),
           nested("from (", "from t", ")", 100'000),
           "select " + nested("nullif(", "a", ", 1)", 90) + " from t",
           "select b c" + repeated(", c + c as c", 90) + " from t",
           "select b > 0 c" + repeated(", c and c as c", 90) + " from t",
       }) {
    EXPECT_NE(error(text).find("is not supported"), std::string::npos) << text.substr(0, 40);
  }
}

}  // namespace
}  // namespace sluice::sql
