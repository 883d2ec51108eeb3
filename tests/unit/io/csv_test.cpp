#include <fmt/ranges.h>

#include <random>
#include <sstream>

#include "io/csv/reader.h"
#include "io/io.h"
#include "io/textual/short_numbers.h"
#include "io/write/text_formats.h"
#include "support.h"

namespace sluice::io {
namespace {

using textual::Arguments;

Parsed parse_csv(std::string_view text, const Arguments& arguments = {},
                 size_t chunk_bytes = textual::kChunkBytes) {
  return parse_with(csv::open, text, arguments, chunk_bytes);
}

testing::AssertionResult refuses(std::string_view text, std::string_view message,
                                 const Arguments& arguments = {}) {
  return fails_with(message, [&] { parse_csv(text, arguments, 7); });
}

TEST(Csv, InfersTheNarrowestTypeThatLosesNothing) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"true\nFALSE", "BOOLEAN"},
      {"T\nF", "VARCHAR"},
      {"true\n1", "VARCHAR"},
      {"0\n-9223372036854775808\n 9223372036854775807 ", "BIGINT"},
      {"1\n9223372036854775808", "VARCHAR"},
      {"42\n0042", "VARCHAR"},
      {"+4930123456", "VARCHAR"},
      {"1\n.5\n-1e-3\nNaN\n-inf", "DOUBLE"},
      {"1.5\n01.5", "VARCHAR"},
      {"1.5\n1e999", "VARCHAR"},
      {"1\n-", "BIGINT"},
      {"555 123 456\n555 123 457", "VARCHAR"},
      {"192.168.100.200", "VARCHAR"},
      {"1.5\n\"2,5\"", "VARCHAR"},
      {"+1.5\n+2\n-3", "DOUBLE"},
      {"2024-02-29", "DATE"},
      {"2023-02-29", "VARCHAR"},
      {"2024-01-02\n2024-13-01", "VARCHAR"},
      {"2024-01-02\n2024-01-0:", "VARCHAR"},
      {"2024-01-02 23:59:59\n2024-01-02 24:00:00", "VARCHAR"},
      {"2024-01-02 23:59:59\n2024-01-02 23:60:00", "VARCHAR"},
      {"10.2.4711\n1.2.24", "VARCHAR"},
      {"2024-01-02\n2024-01-02T03:04\n2024-01-02 03:04:05.123456000", "TIMESTAMP"},
      {"2024-01-02 03:04:05.123456789", "TIMESTAMP_NS"},
      {"1024-01-02 03:04:05.123456789", "VARCHAR"},
      {"0.30000000000000004\n-73.98565600000000586", "DOUBLE"},
      {"9999999999999999.99\n0.25", "DECIMAL(38,2)"},
      {"2024-01-02 03:04:05+02:00", "TIMESTAMP WITH TIME ZONE"},
      {"2024-01-02 03:04:05Z\n2024-01-02 03:04:05", "VARCHAR"},
  };
  for (const auto& [values, type] : cases) {
    EXPECT_EQ(parse_csv("v\n" + values).fields, Texts{"v " + type}) << values;
  }
}

TEST(Csv, ReadsTimestampsExactly) {
  EXPECT_EQ(parse_csv("t\n0001-12-31\n1969-12-31T23:59\n9999-02-28 01:02:03.04").columns[0],
            (Texts{"0001-12-31 00:00:00", "1969-12-31 23:59:00", "9999-02-28 01:02:03.04"}));
}

TEST(Csv, ALateValueWidensItsColumn) {
  const Parsed parsed = parse_csv("a,b\n1,2\n1,2\n1,2\n1,2\n0.25,x\n", {}, 4);
  EXPECT_EQ(parsed.columns[0], (Texts{"1.0", "1.0", "1.0", "1.0", "0.25"}));
  EXPECT_EQ(parsed.columns[1], (Texts{"2", "2", "2", "2", "x"}));
}

TEST(Csv, DetectsEachDelimiterWithEachLineEnd) {
  for (const char* const delimiter : {",", ";", "\t", "|"}) {
    for (const char* const end : {"\n", "\r\n", "\r"}) {
      std::ostringstream text;
      text << "\xef\xbb\xbf" << "n" << delimiter << "s" << end << end << "1" << delimiter
           << "\",;\t|\"" << end;
      const Parsed parsed = parse_csv(text.str());
      EXPECT_EQ(parsed.fields, (Texts{"n BIGINT", "s VARCHAR"})) << text.str();
      EXPECT_EQ(parsed.columns, (std::vector<Texts>{{"1"}, {",;\t|"}})) << text.str();
    }
  }
}

TEST(Csv, DecimalCommasAreNotDelimiters) {
  EXPECT_EQ(parse_csv("1,5;2,5\n3,5;4,5\n", {{"header", "false"}}).columns[0],
            (Texts{"1.5", "3.5"}));
}

TEST(Csv, DetectsTheHeader) {
  EXPECT_EQ(parse_csv("1,x\n2,y").fields, (Texts{"column0 BIGINT", "column1 VARCHAR"}));
  EXPECT_EQ(parse_csv("007,x\n12,y").columns[0], (Texts{"007", "12"}));
  EXPECT_EQ(parse_csv("a, A ,,a\nw,x,y,z").fields,
            (Texts{"a VARCHAR", "A_1 VARCHAR", "column2 VARCHAR", "a_2 VARCHAR"}));
  EXPECT_EQ(parse_csv("a,b").columns, (std::vector<Texts>{{}, {}}));
  EXPECT_EQ(parse_csv("2020\n5", {{"header", "true"}}).fields, Texts{"2020 BIGINT"});
}

TEST(Csv, TellsNullFromTheEmptyString) {
  const Parsed parsed = parse_csv("s,n\n,\n\"\",\"\"\nx,1\n");
  EXPECT_EQ(parsed.columns, (std::vector<Texts>{{"NULL", "", "x"}, {"NULL", "NULL", "1"}}));
  EXPECT_EQ(parse_csv("n\n1\n\n2\n").columns[0], (Texts{"1", "NULL", "2"}));
}

TEST(Csv, ObeysOptions) {
  EXPECT_EQ(parse_csv("a,b,c\n,\nx,y,z", {{"skip_empty_rows", "true"}}).columns[2], Texts{"z"});
  EXPECT_EQ(
      parse_csv("title\na:b\n'x:y':1", {{"skip", "1"}, {"sep", ":"}, {"quote", "'"}}).columns[0],
      Texts{"x:y"});
  EXPECT_EQ(parse_csv("s\n\"a\\\"b\\\\\"", {{"escape", "\\"}}).columns[0], Texts{"a\"b\\"});
  EXPECT_EQ(parse_csv("s\n\"a\"b", {{"quote", ""}}).columns[0], Texts{"\"a\"b"});
  EXPECT_EQ(parse_csv("n,s\nNA,\n1,NA", {{"nullstr", "NA"}}).columns,
            (std::vector<Texts>{{"NULL", "1"}, {"", "NULL"}}));
  EXPECT_EQ(parse_csv("n\n1.50", {{"all_varchar", "true"}}).columns[0], Texts{"1.50"});
  EXPECT_EQ(parse_csv("n\n1", {{"auto_detect", "true"}, {"sample_size", "-1"}}).columns[0],
            Texts{"1"});
  EXPECT_TRUE(refuses("a", "no option \"new_line\"", {{"new_line", "x"}}));
  EXPECT_TRUE(refuses("a", "\"delim\" must be one ASCII character", {{"delim", "ab"}}));
}

TEST(Csv, NamesTheLineAtFault) {
  EXPECT_TRUE(refuses("a,b\n\"1\n\n\",2\n3\n4,5,6\n", "line 5: expected 2 fields"));
  EXPECT_TRUE(refuses("a,b\r\n1,2\r\n3,4,5", "line 3: expected 2 fields"));
  EXPECT_TRUE(refuses("a,b\n1,2\n3,\"x\n4,5\n", "line 3: a quote is never closed"));
  EXPECT_TRUE(refuses("a,b\n1,\"x\"y\n", "line 2: text follows a closing quote"));
  EXPECT_TRUE(refuses("a,b\n1,2\n3,caf\xe9\n", "line 3: byte 0xE9 is not valid UTF-8"));
  EXPECT_TRUE(refuses("Report\na;b\nx;y\n", "line 2: this row has more fields than those above"));
  EXPECT_TRUE(refuses("# x\n# y\na;b\n# z\n1;2\n# end", "line 4: expected 2 fields"));
  EXPECT_TRUE(
      refuses("s,x,y\n,-,-\na,1,2\nb,3,4\n", "line 2: this looks like a header or a row of units"));
  EXPECT_TRUE(refuses("Report,,\na,b,c\nx,y,z\n", "like a title"));
  EXPECT_TRUE(refuses(std::string_view("\xff\xfe"
                                       "a\0\n\0\0\xd8",
                                       8),
                      "line 2: the text is not valid utf-16le"));
  EXPECT_TRUE(refuses("\n", "no rows"));
}

TEST(Csv, ShortNumbersAgreeWithTheFullRules) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  const std::string_view letters = "0000123456789999--..e /:\xb0";
  for (int attempt = 0; attempt < 50'000; ++attempt) {
    std::string text(32, ' ');
    const size_t choices = attempt % 2 == 0 ? letters.size() : letters.find('-') + 1;
    for (char& byte : text) byte = letters[random() % choices];
    const std::string_view cell = std::string_view(text).substr(0, random() % 19);
    if (const textual::Kinds kind = textual::short_number_kind(cell, text)) {
      ASSERT_EQ(kind, textual::Spelling().kind_of(cell)) << cell;
    }
    if (i64 value = 0; textual::read_short_integer(cell, text, value)) {
      ASSERT_EQ(value, std::stoll(std::string(cell))) << cell;
    }
  }
}

// Long enough for the rows that are split 64 bytes at a time, with every other kind among them.
TEST(Csv, PlainRowsMixWithOthers) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  const Texts ends = {"\n", "\r\n", "\r", "\n\n", "\r\n \r\n"};
  std::string text = "n,s\n";
  std::vector<Texts> expected(2);
  for (int row = 0; row < 3000; ++row) {
    const std::string number = std::to_string(static_cast<i32>(random()) >> (random() % 32));
    const std::string word(random() % 5 == 0 ? random() % 150 : random() % 3, 'x');
    const bool quoted = random() % 20 == 0;
    text += fmt::format("{},{}{}", number, quoted ? fmt::format("\"{},\n\"", word) : word,
                        ends[random() % (row % 500 < 400 ? 3 : 5)]);
    expected[0].push_back(number);
    expected[1].push_back(quoted ? word + ",\n" : word.empty() ? "NULL" : word);
  }
  for (const size_t chunk_bytes : {97, 1000, 1'000'000}) {
    EXPECT_EQ(parse_csv(text, {}, chunk_bytes).columns, expected) << chunk_bytes;
  }
  const std::string rows = "a,b\n" + fmt::format("{}", fmt::join(Texts(100, "1,2\n"), ""));
  for (const char* const ragged : {"1\n", "1,2,3\n"}) {
    const std::string faulty = fmt::format("{0}{1}{0}", rows, ragged);
    EXPECT_TRUE(fails_with("line 102: expected 2", [&] { parse_csv(faulty); }));
  }
}

// Cells that hold whole rows of CSV make a wrongly guessed start look right.
Vector awkward_texts(size_t rows, std::mt19937& random) {
  const Texts parts = {"a", "é", "\"", ",", "\n", "\r\n", "\r", " ", "x,y\nx,y\nx,y\nx,y\nx,y\n"};
  Vector values(TypeId::Text, rows);
  for (size_t row = 0; row < rows; ++row) {
    std::string text;
    for (auto count = random() % 4; count > 0; --count) text += parts[random() % parts.size()];
    values.values<std::string_view>()[row] = values.store(text);
    if (random() % 8 == 0) values.set_state(row, State::Null);
  }
  return values;
}

TEST(Csv, RoundTripsWhereverChunksAreCut) {
  constexpr size_t kRows = 60;
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    Rows rows{.batches = {{.rows = kRows}}};
    std::vector<Texts> expected(1 + (seed % 3));
    for (Texts& texts : expected) {
      rows.schema.push_back({"c" + std::to_string(rows.schema.size()), TypeId::Text});
      const Vector& values = rows.batches[0].columns.emplace_back(awkward_texts(kRows, random));
      for (size_t row = 0; row < kRows; ++row) texts.push_back(to_text(values, row));
    }
    std::ostringstream out;
    ASSERT_TRUE(write_csv_file({std::make_shared<Rows>(rows)}, out));
    for (const size_t chunk_bytes : {1, 5, 16, 61, 4096}) {
      ASSERT_EQ(parse_csv(out.str(), {}, chunk_bytes).columns, expected)
          << "seed " << seed << ", chunks of " << chunk_bytes;
    }
  }
}

}  // namespace
}  // namespace sluice::io
