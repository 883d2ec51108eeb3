#include "types/vector.h"

#include <algorithm>

#include "base/vectorised.h"
#include "types/ordinal.h"

namespace sluice {

// Blocks never move, so views into them stay valid.
struct Vector::Arena {
  std::vector<Buffer<char>> blocks;
  size_t used = 0;
};

Vector::Vector(Type type, size_t size) : type_(type), size_(size) {
  with_storage(type.storage(), [&]<typename T>(T) { values_.emplace<Buffer<T>>(size); });
}

void Vector::reset(Type type, size_t size) {
  type_ = type;
  size_ = size;
  with_storage(type.storage(), [&]<typename T>(T) {
    auto* const own = std::get_if<Buffer<T>>(&values_);
    own != nullptr ? own->resize(size) : static_cast<void>(values_.emplace<Buffer<T>>(size));
  });
  states_.clear();
  owners_.clear();
  if (arena_.use_count() != 1) return arena_.reset();
  arena_->blocks.erase(arena_->blocks.begin(), arena_->blocks.end() - 1);
  arena_->used = 0;
}

Vector Vector::nulls(Type type, size_t size) {
  Vector result(type, size);
  with_storage(type.storage(),
               [&]<typename T>(T zero) { std::ranges::fill(result.values<T>(), zero); });
  result.states_.assign(size, State::Null);
  return result;
}

Vector Vector::of_integer(Type type, i128 value) {
  Vector result(type, 1);
  result.set_integer(0, value);
  return result;
}

Vector Vector::of_real(Type type, double value) {
  Vector result(type, 1);
  result.values<double>()[0] = type.id == TypeId::Float ? static_cast<float>(value) : value;
  return result;
}

Vector Vector::of_text(std::string_view text) {
  Vector result(TypeId::Text, 1);
  result.values<std::string_view>()[0] = result.store(text);
  return result;
}

void Vector::set_integer(size_t row, i128 value) {
  if (type_.storage() == Storage::Wide) {
    values<i128>()[row] = value;
  } else {
    values<i64>()[row] = static_cast<i64>(value);
  }
}

std::span<State> Vector::writable_states() {
  if (states_.size() != size_) {
    // Unlike `resize` with a value, this fills whole words at a time.
    states_.resize(size_);
    std::ranges::fill(states_, State::Valid);
  }
  return states_;
}

std::string_view Vector::store(std::string_view text) {
  if (text.empty()) return {};
  char* const place = allocate(text.size());
  std::ranges::copy(text, place);
  return {place, text.size()};
}

char* Vector::allocate(size_t bytes) {
  constexpr size_t kLargestBlock = size_t{1} << 20;
  // A copy of this vector may be in use on another thread, so a shared arena is left alone.
  if (arena_ && arena_.use_count() > 1) owners_.push_back(std::move(arena_));
  if (!arena_) {
    arena_ = std::make_shared<Arena>();
    arena_->blocks.emplace_back(bytes);
  }
  const size_t last = arena_->blocks.back().size();
  if (arena_->used + bytes > last) {
    arena_->blocks.emplace_back(std::max(bytes, std::min(2 * last, kLargestBlock)));
    arena_->used = 0;
  }
  return arena_->blocks.back().data() + std::exchange(arena_->used, arena_->used + bytes);
}

void Vector::keep_alive(std::shared_ptr<const void> owner) {
  if (owner && (owners_.empty() || owners_.back() != owner)) owners_.push_back(std::move(owner));
}

void Vector::keep_alive(const Vector& other) {
  for (const auto& owner : other.owners_) keep_alive(owner);
  keep_alive(other.arena_);
}

Vector Vector::take(std::span<const u32> rows) const {
  Vector result(type_, rows.size());
  with_storage(type_.storage(), [&]<typename T>(T) {
    const auto from = values<T>();
    std::ranges::transform(rows, result.values<T>().begin(), [&](u32 row) { return from[row]; });
  });
  if (!states_.empty()) {
    std::ranges::transform(rows, result.writable_states().begin(),
                           [&](u32 row) { return states_[row]; });
  }
  result.keep_alive(*this);
  return result;
}

Vector Vector::slice(size_t first, size_t count) const {
  Vector result(type_, count);
  with_storage(type_.storage(), [&]<typename T>(T) {
    std::ranges::copy(values<T>().subspan(first, count), result.values<T>().begin());
  });
  if (!states_.empty()) {
    std::ranges::copy(states().subspan(first, count), result.writable_states().begin());
  }
  result.keep_alive(*this);
  return result;
}

Vector Vector::repeat(size_t row, size_t count) const {
  Vector result(type_, count);
  with_storage(type_.storage(),
               [&]<typename T>(T) { std::ranges::fill(result.values<T>(), values<T>()[row]); });
  if (!valid(row)) result.states_.assign(count, state(row));
  result.keep_alive(*this);
  return result;
}

void Vector::append(const Vector& other) {
  with_storage(type_.storage(), [&]<typename T>(T) {
    auto& own = std::get<Buffer<T>>(values_);
    own.insert(own.end(), other.values<T>().begin(), other.values<T>().end());
  });
  if (!other.states_.empty()) {
    states_.resize(size_, State::Valid);
    states_.insert(states_.end(), other.states_.begin(), other.states_.end());
  }
  size_ += other.size_;
  if (!states_.empty()) states_.resize(size_, State::Valid);
  keep_alive(other);
}

Batch Batch::take(std::span<const u32> wanted) const {
  Batch taken{.rows = wanted.size()};
  for (const Vector& column : columns) taken.columns.push_back(column.take(wanted));
  return taken;
}

u64 rows_in(std::span<const Batch> batches) {
  u64 rows = 0;
  for (const Batch& batch : batches) rows += batch.rows;
  return rows;
}

bool has_errors(std::span<const State> states) {
  static_assert(State::Error == State{2});
  const auto bits = [](State state) { return static_cast<u8>(state); };
  return (union_of(states.size(), bits, states.data()) & 2) != 0;
}

bool identical(const Vector& a, size_t a_row, const Vector& b, size_t b_row) {
  if (a.state(a_row) != b.state(b_row)) return false;
  if (!a.valid(a_row)) return true;
  return with_storage(a.type().storage(), [&]<typename T>(T) {
    const T left = a.values<T>()[a_row];
    const T right = b.values<T>()[b_row];
    if constexpr (std::is_same_v<T, double>) {
      return ordinal_of(left) == ordinal_of(right);
    } else {
      return left == right;
    }
  });
}

}  // namespace sluice
