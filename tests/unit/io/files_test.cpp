#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "io/files/glob.h"
#include "io/io.h"
#include "io/meter.h"
#include "support.h"

namespace sluice::io {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(folder_);
    fs::current_path(folder_);
  }
  void TearDown() override {
    fs::current_path(start_);
    fs::remove_all(folder_);
  }

  static void put(const fs::path& path, std::string_view text) {
    fs::create_directories(fs::absolute(path).parent_path());
    std::ofstream(path) << text;
  }

 private:
  fs::path start_ = fs::current_path();
  fs::path folder_ = fs::temp_directory_path() / ("sluice-files-" + std::to_string(getpid()));
};

constexpr std::array<size_t, 1> kFirstColumn = {0};
constexpr std::array<size_t, 1> kSecondColumn = {1};

TEST_F(Files, GlobsMatchInOrder) {
  for (const char* const path : {"b.csv", "a.csv", "ab.csv", "[a].csv", "x/c.csv", "x/y/d.csv"})
    put(path, "");
  fs::create_directory_symlink("..", "x/up");
  EXPECT_EQ(expand_glob("a*.csv"), (Texts{"a.csv", "ab.csv"}));
  EXPECT_EQ(expand_glob("?.csv"), (Texts{"a.csv", "b.csv"}));
  EXPECT_EQ(expand_glob("[!a].csv"), Texts{"b.csv"});
  EXPECT_EQ(expand_glob("[a].csv"), Texts{"[a].csv"});
  EXPECT_EQ(expand_glob("*/*.csv"), Texts{"x/c.csv"});
  EXPECT_EQ(expand_glob("x/**/*.csv"), (Texts{"x/c.csv", "x/y/d.csv"}));
  EXPECT_EQ(expand_glob("x/**"), (Texts{"x/c.csv", "x/y/d.csv"}));
  EXPECT_EQ(expand_glob("nowhere/*"), Texts{});
}

TEST_F(Files, EachIsASegmentAndColumnsMatchByName) {
  put("1.csv", "n,s\n1,10\n");
  put("2.csv", "S,N\nx,0.5\n");
  put("3.csv", "n,s\n");
  Workers workers(2);
  const auto table = open_files({.patterns = {"*.csv"}}, workers);
  EXPECT_EQ(describe(table->schema()), (Texts{"n DOUBLE", "s VARCHAR"}));
  const std::vector<Segment> first = table->scan(kFirstColumn, workers);
  ASSERT_EQ(first.size(), 2);
  EXPECT_EQ(texts_of(first, 0), (Texts{"1.0", "0.5"}));
  EXPECT_EQ(first[0].columns[1], nullptr);
  const std::vector<Segment> both = table->scan(kSecondColumn, workers);
  EXPECT_EQ(texts_of(both, 1), (Texts{"10", "x"}));
  EXPECT_EQ(both[0].columns[0], first[0].columns[0]);
}

TEST_F(Files, FaultsNameTheFile) {
  put("1.csv", "a,b\n1,2\n");
  put("3.csv", "a,b\n1\n");
  Workers workers(2);
  const auto opening = [&](const Texts& patterns) {
    return [&workers, patterns] { return open_files({.patterns = patterns}, workers); };
  };
  EXPECT_TRUE(fails_with(R"(file "3.csv": line 2)", opening({"1.csv", "3.csv"})));
  EXPECT_TRUE(fails_with(R"(no file matches "4.csv")", opening({"1.csv", "4.csv"})));
}

TEST_F(Files, ATableNoticesChanges) {
  put("1.csv", "a\n1\n");
  Workers workers(1);
  const auto table = open_files({.patterns = {"*.csv"}}, workers);
  EXPECT_TRUE(table->is_current());
  put("2.csv", "a\n2\n");
  EXPECT_FALSE(table->is_current());
  fs::remove("2.csv");
  put("1.csv", "a\n11\n");
  EXPECT_FALSE(table->is_current());
}

// Too large to be held in memory.
std::string many_rows(char digit, size_t count = 50'000) {
  std::string text = "a\n";
  for (size_t row = 0; row < count; ++row) text += {digit, '\n'};
  return text;
}

TEST_F(Files, AChangeDuringAReadFailsIt) {
  for (const std::string& changed : {many_rows('2'), many_rows('2', 60'000), many_rows('1', 9)}) {
    put("1.csv", many_rows('1'));
    Workers workers(1);
    const auto table = open_files({.patterns = {"1.csv"}}, workers);
    put("1.csv", changed);
    fs::last_write_time("1.csv", fs::last_write_time("1.csv") + std::chrono::seconds(1));
    const char* const message = changed.size() < 100 ? "ends too soon" : "changed while";
    EXPECT_TRUE(fails_with(message, [&] { return table->scan(kFirstColumn, workers); }));
  }
}

TEST_F(Files, ALogGivesTheRowsThatWereWholeWhenItWasOpened) {
  put("1.csv", many_rows('1') + "12");
  Workers appending(
      1, [](std::string_view, u64, u64) { std::ofstream("1.csv", std::ios::app) << "34\n5"; });
  const auto table = open_files({.patterns = {"1.csv"}}, appending);
  EXPECT_EQ(texts_of(table->scan(kFirstColumn, appending), 0), Texts(50'000, "1"));
}

}  // namespace
}  // namespace sluice::io
