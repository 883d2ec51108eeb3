#include "io/parquet/thrift.h"

#include <limits>
#include <tuple>

namespace sluice::io::parquet {
namespace {

[[noreturn]] void fail_on_type() { fail_as_damaged("a field of its metadata has the wrong type"); }

}  // namespace

ThriftReader::Nesting::Nesting(int& depth) : depth_(depth) {
  constexpr int kDeepest = 32;
  if (++depth_ > kDeepest) fail_as_damaged("its metadata is nested too deep");
}

void ThriftReader::take(Wire type) {
  if (std::exchange(pending_, Wire::None) != type) fail_on_type();
}

bool ThriftReader::boolean() {
  if (pending_ != Wire::True && pending_ != Wire::False) fail_on_type();
  return std::exchange(pending_, Wire::None) == Wire::True;
}

i64 ThriftReader::integer() {
  const Wire type = std::exchange(pending_, Wire::None);
  if (type < Wire::Byte || type > Wire::Int64) fail_on_type();
  return type == Wire::Byte ? i64{cursor_.fixed<std::int8_t>()} : cursor_.zigzag();
}

u32 ThriftReader::count() {
  const i64 value = integer();
  if (value < 0 || value > std::numeric_limits<i32>::max()) {
    fail_as_damaged("a size is out of range");
  }
  return static_cast<u32>(value);
}

std::string_view ThriftReader::binary() {
  take(Wire::Binary);
  return cursor_.bytes(cursor_.varint());
}

i64 ThriftReader::choice() {
  i64 chosen = 0;
  each_field([&](i64 id) { chosen = id; });
  return chosen;
}

bool ThriftReader::next_field(i64& id) {
  const auto header = cursor_.fixed<u8>();
  pending_ = static_cast<Wire>(header & 0xf);
  if (pending_ == Wire::None) return false;
  id = header >> 4 != 0 ? id + (header >> 4) : static_cast<std::int16_t>(cursor_.zigzag());
  return true;
}

// Outside a field's header, a boolean takes a byte.
ThriftReader::Wire ThriftReader::item_type(unsigned bits) {
  const auto type = static_cast<Wire>(bits & 0xf);
  return type <= Wire::False ? Wire::Byte : type;
}

std::pair<u64, ThriftReader::Wire> ThriftReader::open_list() {
  take(pending_ == Wire::Set ? Wire::Set : Wire::List);
  const auto header = cursor_.fixed<u8>();
  return {header >> 4 == 0xf ? cursor_.varint() : u64{header} >> 4, item_type(header)};
}

void ThriftReader::skip_map() {
  const Nesting nesting(depth_);
  take(Wire::Map);
  u64 left = cursor_.varint();
  const unsigned types = left == 0 ? 0 : cursor_.fixed<u8>();
  for (; left != 0; --left) {
    for (const unsigned bits : {types >> 4, types}) {
      pending_ = item_type(bits);
      skip();
    }
  }
}

void ThriftReader::skip() {
  switch (pending_) {
    case Wire::None:
    case Wire::True:
    case Wire::False: break;
    case Wire::Double: cursor_.bytes(8); break;
    case Wire::Uuid: cursor_.bytes(16); break;
    case Wire::Binary: std::ignore = binary(); break;
    case Wire::List:
    case Wire::Set: each_item([] {}); break;
    case Wire::Map: skip_map(); break;
    case Wire::Struct: each_field([](i64) {}); break;
    default: std::ignore = integer();
  }
  pending_ = Wire::None;
}

}  // namespace sluice::io::parquet
