#include <gtest/gtest.h>

#include <thread>

#include "sluice/error.h"
#include "types/type.h"

namespace sluice {
namespace {

static_assert(std::is_trivially_copyable_v<Type>);

Type struct_of(const std::vector<TypeChild>& fields) { return Type::structure(fields); }

TEST(NestedType, IsSpeltAsInDuckDb) {
  const Type integers = Type::list(TypeId::Integer);
  EXPECT_EQ(Type::list(integers).name(), "INTEGER[][]");
  EXPECT_EQ(Type::list(TypeId::Null).name(), "\"NULL\"[]");
  EXPECT_EQ(Type::map(TypeId::Text, integers).name(), "MAP(VARCHAR, INTEGER[])");
  EXPECT_EQ(struct_of({{"", TypeId::Date}, {"", integers}}).name(), "STRUCT(DATE, INTEGER[])");
  EXPECT_EQ(
      struct_of({{"Zed_1", Type::decimal(9, 2)}, {"x\"y", integers}, {"1a", TypeId::Date}}).name(),
      "STRUCT(Zed_1 DECIMAL(9,2), \"x\"\"y\" INTEGER[], \"1a\" DATE)");
}

TEST(NestedType, IsEqualByKindNamesAndChildren) {
  const Type text = TypeId::Text;
  EXPECT_EQ(Type::list(Type::map(text, text)), Type::list(Type::map(text, text)));
  EXPECT_NE(Type::list(Type::decimal(9, 2)), Type::list(Type::decimal(9, 3)));
  EXPECT_NE(Type::list(text), struct_of({{"", text}}));
  EXPECT_NE(Type::map(text, text), struct_of({{"key", text}, {"value", text}}));
  EXPECT_NE(struct_of({{"a", text}, {"b", text}}), struct_of({{"b", text}, {"a", text}}));
}

TEST(NestedType, KeepsItsChildrenInPlaceWhileThreadsMakeOthers) {
  const std::span<const TypeChild> entry = Type::map(TypeId::Date, TypeId::Double).children();
  const auto make_many = [] {
    std::vector<Type> types;
    for (int i = 0; i < 1000; ++i) types.push_back(struct_of({{std::to_string(i), TypeId::Date}}));
    return types;
  };
  std::vector<Type> theirs;
  std::thread other([&] { theirs = make_many(); });
  const std::vector<Type> ours = make_many();
  other.join();
  EXPECT_EQ(ours, theirs);
  ASSERT_EQ(entry.size(), 2U);
  EXPECT_EQ(entry[1].name, "value");
  EXPECT_EQ(entry[1].type, Type(TypeId::Double));
  EXPECT_TRUE(entry[1].type.children().empty());
}

TEST(NestedType, RefusesBadFieldsAndDeepNesting) {
  EXPECT_THROW(struct_of({}), Error);
  EXPECT_THROW(struct_of({{"a", TypeId::Text}, {"A", TypeId::Date}}), Error);
  EXPECT_THROW(struct_of({{"a", TypeId::Text}, {"", TypeId::Date}}), Error);
  Type type = TypeId::Integer;
  for (int level = 0; level < kMostTypeLevels; ++level) type = Type::list(type);
  EXPECT_THROW(Type::list(type), Error);
}

}  // namespace
}  // namespace sluice
