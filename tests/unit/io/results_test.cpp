#include <limits>
#include <sstream>

#include "io/c_data/import.h"
#include "io/io.h"
#include "support.h"

namespace sluice::io {
namespace {

std::shared_ptr<Rows> rows_of(const Texts& names, std::vector<Vector> columns) {
  auto rows = std::make_shared<Rows>();
  for (size_t at = 0; at < names.size(); ++at)
    rows->schema.push_back({names[at], columns[at].type()});
  rows->batches.push_back({columns[0].size(), std::move(columns)});
  return rows;
}

std::string written(const std::shared_ptr<Rows>& rows, Format format) {
  std::ostringstream out;
  write_rows(rows, format, out);
  return out.str();
}

// Batches of the given sizes, whose one column counts up from 0.
std::shared_ptr<Rows> counting(const std::vector<size_t>& sizes) {
  auto rows = std::make_shared<Rows>(Rows{.schema = {{"n", TypeId::BigInt}}});
  i64 next = 0;
  for (const size_t size : sizes) {
    Vector values(TypeId::BigInt, size);
    for (i64& value : values.values<i64>()) value = next++;
    rows->batches.push_back({size, {std::move(values)}});
  }
  return rows;
}

std::vector<Segment> through_arrow(const std::shared_ptr<Rows>& rows) {
  Workers workers(2);
  ArrowArrayStream stream{};
  export_arrow(rows, &stream);
  const TablePtr table = import_arrow(&stream, workers);
  EXPECT_EQ(stream.release, nullptr);
  return table->scan({}, workers);
}

TEST(Table, AlignsByDisplayWidthAndEscapesControls) {
  Vector text = Vector::of_text("日本");
  text.append(Vector::of_text("\x1b\n"));
  Vector number = Vector::of_integer(TypeId::BigInt, 7);
  number.append(Vector::nulls(TypeId::BigInt, 1));
  EXPECT_EQ(written(rows_of({"s", "n"}, {text, number}), Format::Table),
            "s             n\n"
            "VARCHAR  BIGINT\n"
            "───────  ──────\n"
            "日本          7\n"
            "\\x1b\\n     NULL\n"
            "(2 rows)\n");
}

TEST(Table, LeavesOutTheMiddleOfALongResult) {
  const std::string text = written(counting({15, 75, 10}), Format::Table);
  EXPECT_NE(text.find("    19\n     …\n    80\n"), std::string::npos) << text;
  EXPECT_TRUE(text.ends_with("99\n(100 rows, 40 shown)\n")) << text;
}

TEST(Table, CutsALongCellShortUnlessItEndsTheLine) {
  const Vector text = Vector::of_text(std::string(100, 'x'));
  const std::string line = "\n" + std::string(60, 'x') + "…  " + std::string(100, 'x') + "\n";
  EXPECT_NE(written(rows_of({"a", "b"}, {text, text}), Format::Table).find(line),
            std::string::npos);
}

TEST(Json, KeepsEveryDigitAndEveryColumn) {
  const auto rows =
      rows_of({"a", "a", "d", "t", "s"},
              {Vector::of_integer(TypeId::HugeInt, kMaxI128),
               Vector::of_real(TypeId::Double, -std::numeric_limits<double>::infinity()),
               Vector::of_integer(Type::decimal(2, 2), -5), Vector::of_integer(TypeId::Date, 1),
               Vector::of_text("\"\\\n\x01é")});
  EXPECT_EQ(written(rows, Format::Json),
            R"([{"a":170141183460469231731687303715884105727,"a_1":"-Infinity","d":-0.05,)"
            R"("t":"1970-01-02","s":"\"\\\n\u0001é"}])"
            "\n");
  EXPECT_EQ(written(counting({}), Format::Json), "[]\n");
}

TEST(ArrowStream, RoundTripsTheEndsOfEveryIntegralType) {
  std::vector<Type> types = {Type::decimal(4, 1), Type::decimal(18, 0), Type::decimal(38, 38),
                             TypeId::Date};
  for (auto id = TypeId::Boolean; id <= TypeId::UBigInt;
       id = static_cast<TypeId>(static_cast<int>(id) + 1)) {
    if (id != TypeId::HugeInt) types.emplace_back(id);
  }
  for (const Type type : types) {
    Vector values = Vector::of_integer(type, type.range().low);
    values.append(Vector::nulls(type, 1));
    values.append(Vector::of_integer(type, type.range().high));
    const std::vector<Segment> segments = through_arrow(rows_of({"v"}, {values}));
    EXPECT_EQ(segments[0].columns[0]->encoding().type, type);
    EXPECT_EQ(texts_of(segments, 0), (Texts{to_text(values, 0), "NULL", to_text(values, 2)}));
  }
}

TEST(ArrowStream, KeepsOrderAcrossBatchesAndPieces) {
  std::vector<size_t> sizes = {1, 0, kPieceRows - 1, (9 * kPieceRows) + 1};
  sizes.insert(sizes.end(), 500, 3);
  const std::vector<Segment> segments = through_arrow(counting(sizes));
  ASSERT_EQ(segments.size(), 1);
  ASSERT_EQ(segments[0].rows, (10 * kPieceRows) + 1501);
  const Vector values = segments[0].columns[0]->decode(0, segments[0].rows);
  i64 next = 0;
  EXPECT_TRUE(
      std::ranges::all_of(values.values<i64>(), [&](i64 value) { return value == next++; }));
}

TEST(ArrowStream, RefusesAHugeIntOfThirtyNineDigits) {
  const auto exporting = [](i128 value) {
    return through_arrow(rows_of({"total"}, {Vector::of_integer(TypeId::HugeInt, value)}));
  };
  EXPECT_EQ(texts_of(exporting(power_of_ten(38) - 1), 0), Texts{std::string(38, '9')});
  EXPECT_TRUE(fails_with("column \"total\"", [&] { return exporting(-power_of_ten(38)); }));
}

}  // namespace
}  // namespace sluice::io
