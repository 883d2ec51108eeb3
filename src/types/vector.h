#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/buffer.h"
#include "types/type.h"

namespace sluice {

// An error is a value until a live row delivers it, so a branch that is not taken raises nothing.
enum class State : u8 { Valid, Null, Error };

// Calls `body(T{})` with the type that holds values of this storage.
template <typename Body>
decltype(auto) with_storage(Storage storage, Body&& body) {
  switch (storage) {
    case Storage::Narrow: return body(i64{});
    case Storage::Wide: return body(i128{});
    case Storage::Real: return body(double{});
    default: return body(std::string_view{});
  }
}

// SQL's order: -0.0 equals 0.0, and NaN equals itself and follows every number.
template <typename T>
bool sql_less(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return !(a >= b) && !std::isnan(a);
  } else {
    return a < b;
  }
}

// Decoded values of one type. A row that is not Valid holds an arbitrary but initialised value.
class Vector {
 public:
  Vector() = default;
  // Every row is Valid, and the caller must write each one.
  Vector(Type type, size_t size);
  static Vector nulls(Type type, size_t size);
  // One row. `value` is converted to the type's storage.
  static Vector of_integer(Type type, i128 value);
  static Vector of_real(Type type, double value);
  static Vector of_text(std::string_view text);

  // As a new vector, but in the same memory.
  void reset(Type type, size_t size);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] size_t size() const { return size_; }
  // Relabels the values. The storage must be the same.
  void set_type(Type type) { type_ = type; }

  template <typename T>
  [[nodiscard]] std::span<T> values() {
    return std::get<Buffer<T>>(values_);
  }
  template <typename T>
  [[nodiscard]] std::span<const T> values() const {
    return std::get<Buffer<T>>(values_);
  }
  // A row of a Narrow or Wide vector.
  [[nodiscard]] i128 integer(size_t row) const {
    return type_.storage() == Storage::Wide ? values<i128>()[row] : values<i64>()[row];
  }
  void set_integer(size_t row, i128 value);

  // Empty when every row is Valid.
  [[nodiscard]] std::span<const State> states() const { return states_; }
  [[nodiscard]] std::span<State> writable_states();
  [[nodiscard]] State state(size_t row) const {
    return states_.empty() ? State::Valid : states_[row];
  }
  [[nodiscard]] bool valid(size_t row) const { return state(row) == State::Valid; }
  void set_state(size_t row, State state) { writable_states()[row] = state; }

  // Text rows are views. `store` copies bytes into memory that the vector keeps alive, and the
  // other two keep alive memory that belongs to something else.
  std::string_view store(std::string_view text);
  [[nodiscard]] char* allocate(size_t bytes);  // For the caller to fill, in place of `store`.
  void keep_alive(std::shared_ptr<const void> owner);
  void keep_alive(const Vector& other);

  [[nodiscard]] Vector take(std::span<const u32> rows) const;
  [[nodiscard]] Vector slice(size_t first, size_t count) const;
  [[nodiscard]] Vector repeat(size_t row, size_t count) const;
  void append(const Vector& other);

 private:
  struct Arena;

  Type type_;
  size_t size_ = 0;
  std::variant<Buffer<i64>, Buffer<i128>, Buffer<double>, Buffer<std::string_view>> values_;
  Buffer<State> states_;
  std::shared_ptr<Arena> arena_;
  std::vector<std::shared_ptr<const void>> owners_;
};

[[nodiscard]] bool has_errors(std::span<const State> states);

// Whether two rows of one type have the same state and, if Valid, the very same value:
// -0.0 differs from 0.0 here.
[[nodiscard]] bool identical(const Vector& a, size_t a_row, const Vector& b, size_t b_row);

// Rows as columns. It has a row count of its own because it may have no columns.
struct Batch {
  size_t rows = 0;
  std::vector<Vector> columns;

  [[nodiscard]] Batch take(std::span<const u32> wanted) const;
};

[[nodiscard]] u64 rows_in(std::span<const Batch> batches);

}  // namespace sluice
