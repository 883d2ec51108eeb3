#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "io/json/reader.h"
#include "support.h"

namespace sluice::io {
namespace {

Parsed parse_json(std::string_view text, size_t chunk_bytes = 7) {
  return parse_with(json::open, text, {}, chunk_bytes);
}

TEST(Json, InfersTheNarrowestTypeThatLosesNothing) {
  const std::vector<std::array<std::string, 4>> cases = {
      {"true", "null", "BOOLEAN", "true"},
      {"-9223372036854775808", "1", "BIGINT", "-9223372036854775808"},
      {"9223372036854775808", "1", "VARCHAR", "9223372036854775808"},
      {"1.234", "1", "DOUBLE", "1.234"},
      {"-Infinity", "1E2", "DOUBLE", "-inf"},
      {"1e999", "1", "VARCHAR", "1e999"},
      {"1.50", R"("x")", "VARCHAR", "1.50"},
      {R"("12")", R"("NA")", "VARCHAR", "12"},
      {R"("2024\/01\/31")", "null", "DATE", "2024-01-31"},
      {R"("2024-01-31")", R"("")", "VARCHAR", "2024-01-31"},
      {R"("\ud83d\ude00\u00e9\t")", "null", "VARCHAR", "😀é\t"},
  };
  for (const auto& [first, second, type, value] : cases) {
    const Parsed parsed = parse_json(fmt::format(R"({{"v":{}}} {{"v":{}}})", first, second));
    EXPECT_EQ(parsed.fields, Texts{"v " + type}) << first;
    EXPECT_EQ(parsed.columns[0][0], value);
  }
}

TEST(Json, NamesTheLineAtFault) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[{\"a\":1},\n]", "line 2: this is not valid JSON: expected a record in braces"},
      {"[{\"a\":1},\n{\"a\":2}\n", "line 2: this is not valid JSON: expected ',' or ']'"},
      {"[{\"a\":1}]\n[{\"a\":1}]", "line 2: this is not valid JSON: expected nothing after"},
      {"{\"a\":1}\n{\"a\":01}", "line 2: this is not valid JSON: expected ',' or '}'"},
      {"{\"a\":1}\n{\"a\":\"x\n", "line 2: this is not valid JSON: expected a closing quote"},
      {"{\"a\":1}\n{\"a\":\"\\ud800\"}", "line 2: this is not valid JSON: expected the escape"},
      {"{\"a\":1}\n{\"a\":1,\"\\u0061\":2}", "line 2: a record has the key \"a\" twice"},
      {"{\"a\":1}\n{\"a\":\"\xe9\"}", "line 2: byte 0xE9"},
      {"{\"a\":" + std::string(5000, '['), "nested deeper than the limit"},
      {"[1, 2]", "expected a record in braces"},
      {" [ ] ", "no records"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_TRUE(fails_with(message, [&] { parse_json(text); })) << text;
  }
}

// Strings and nested values that hold whole records make a wrongly guessed start look right.
TEST(Json, ReadsWhatALibraryWroteWhereverChunksAreCut) {
  const Texts parts = {"x", "é", "\"", "\\", "\n", "},{", "}\n{}", R"(},{"n":1},{"n":2})"};
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    nlohmann::json records = {{{"n", 0}, {"s", "first"}}};
    std::vector<Texts> expected = {{"0"}, {"first"}};
    for (int row = 1; row < 40; ++row) {
      nlohmann::json& record = records.emplace_back(nlohmann::json::object());
      const std::string text = parts[random() % parts.size()] + parts[random() % parts.size()];
      if (random() % 4 != 0) record["n"] = row;
      if (random() % 4 != 0) record["s"] = text;
      if (random() % 4 == 0) record["z"] = {{{"n", 7}}, {{"n", 8}}, {{"n", 9}}};
      expected[0].push_back(record.contains("n") ? std::to_string(row) : "NULL");
      expected[1].push_back(record.contains("s") ? text : "NULL");
    }
    std::string lines;
    for (const nlohmann::json& record : records) lines += record.dump(-1, ' ', true) + "\r\n";
    for (const std::string& text : {records.dump(), records.dump(1), lines}) {
      for (const size_t chunk_bytes : {1, 16, 61, 4096}) {
        std::vector<Texts> columns = parse_json(text, chunk_bytes).columns;
        columns.resize(2);
        ASSERT_EQ(columns, expected) << "seed " << seed << ", chunks of " << chunk_bytes;
      }
    }
  }
}

}  // namespace
}  // namespace sluice::io
