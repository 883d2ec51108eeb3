// Thrift's compact protocol, in which Parquet writes its footer and its page headers.
#pragma once

#include <string_view>
#include <utility>

#include "io/parquet/cursor.h"

namespace sluice::io::parquet {

// Each getter takes the value that `each_field` or `each_item` has come to, and checks its type.
class ThriftReader {
 public:
  enum class Wire : u8 {
    None,
    True,
    False,
    Byte,
    Int16,
    Int32,
    Int64,
    Double,
    Binary,
    List,
    Set,
    Map,
    Struct,
    Uuid,
  };

  explicit ThriftReader(Cursor& cursor) : cursor_(cursor) {}

  // Calls `body(id)` for each field of a struct, and passes over those that it does not take.
  template <typename Body>
  void each_field(Body body) {
    take(Wire::Struct);
    const Nesting nesting(depth_);
    for (i64 id = 0; next_field(id); skip()) body(id);
  }
  template <typename Body>
  void each_item(Body body) {
    const Nesting nesting(depth_);
    for (auto [left, type] = open_list(); left != 0; --left, skip()) {
      pending_ = type;
      body();
    }
  }

  [[nodiscard]] bool is_at(Wire type) const { return pending_ == type; }
  [[nodiscard]] bool boolean();
  [[nodiscard]] i64 integer();
  // An integer that is not negative, and fits 31 bits.
  [[nodiscard]] u32 count();
  [[nodiscard]] std::string_view binary();
  // Which field of a union is set.
  [[nodiscard]] i64 choice();

 private:
  class Nesting {
   public:
    explicit Nesting(int& depth);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  void take(Wire type);
  bool next_field(i64& id);
  std::pair<u64, Wire> open_list();
  [[nodiscard]] static Wire item_type(unsigned bits);
  void skip();
  void skip_map();

  Cursor& cursor_;
  Wire pending_ = Wire::Struct;
  int depth_ = 0;
};

}  // namespace sluice::io::parquet
