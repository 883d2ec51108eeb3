// The loops that operators share. They run over every row, Valid or not, so a formula must be
// harmless on any value. Failures are gathered without branching, and located only if one occurred.
#pragma once

#include <algorithm>
#include <type_traits>

#include "base/vectorised.h"
#include "function/declaration.h"

namespace sluice::scalar {

template <typename T>
struct Checked {
  T value;
  u64 failed;  // 0 or 1. As a bool, GCC assembles the pair in memory and stalls on reading it.
};

// A type's range in its storage.
template <typename T>
struct Bounds {
  T low;
  T high;

  explicit Bounds(Interval range)
      : low(static_cast<T>(range.low)), high(static_cast<T>(range.high)) {}
  template <typename Result = T>
  [[nodiscard]] Checked<Result> check(T value, bool overflowed = false) const {
    return {static_cast<Result>(value), u64{overflowed} | u64{value < low} | u64{value > high}};
  }
};

// Calls `body(T{})` with the storage of a Narrow or Wide type.
template <typename Body>
Vector with_integer_storage(Type type, Body body) {
  return type.storage() == Storage::Wide ? body(i128{}) : body(i64{});
}

// The row of `values` that stands for `row`.
inline size_t own_row(const Vector& values, size_t row) { return values.size() == 1 ? 0 : row; }
inline State state_at(const Vector& values, size_t row) {
  return values.state(own_row(values, row));
}

// Whether a double holds each integer exactly, with a bit to spare. Dividing doubles is far
// quicker.
[[nodiscard]] bool fits_doubles(const Vector& integers);

template <typename T>
T value_of(T value) {
  return value;
}
template <typename T>
T value_of(Checked<T> checked) {
  return checked.value;
}

// An argument's values or states. Masking a constant's index to zero lets one loop serve every mix
// of columns and constants.
template <typename T>
struct Reader {
  const T* values;
  size_t mask;

  explicit Reader(const Vector& from) {
    static constexpr State kValid = State::Valid;
    std::span<const T> all;
    if constexpr (std::is_same_v<T, State>) {
      all = from.states().empty() ? std::span(&kValid, 1) : from.states();
    } else {
      all = from.values<T>();
    }
    values = all.data();
    mask = all.size() == 1 ? 0 : ~size_t{0};
  }
  T operator[](size_t row) const { return values[row & mask]; }
};

inline constexpr size_t kBlockRows = 256;

// The same for vector instructions, which want a constant written out.
template <typename T>
class BlockReader {
 public:
  BlockReader(Reader<T> reader, size_t rows) : reader_(reader) {
    if (reader.mask != 0) return;
    std::fill_n(repeated_.data(), std::min(rows, kBlockRows), *reader.values);
    reader_.values = repeated_.data();
  }
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;
  ~BlockReader() = default;

  [[nodiscard]] const T* from(size_t row) const { return reader_.values + (row & reader_.mask); }

 private:
  Reader<T> reader_;
  std::array<T, kBlockRows> repeated_;
};

// Writes `at(row)`, which is a value or a Checked one. Returns whether any failed.
template <typename Out, typename At>
u64 write_rows(Out* out, size_t rows, At at) {
  u64 any_failed = 0;
  for (size_t row = 0; row < rows; ++row) {
    const auto result = at(row);
    out[row] = value_of(result);
    if constexpr (!std::is_same_v<const Out, decltype(result)>) any_failed |= result.failed;
  }
  return any_failed;
}

template <typename At>
void mark_failures(Vector& result, At at) {
  if constexpr (requires { at(0).failed; }) {
    for (size_t row = 0; row < result.size(); ++row) {
      if (result.valid(row) && at(row).failed != 0) result.set_state(row, State::Error);
    }
  }
}

// Writes `at(row)` to every row. States are already in place.
template <typename At>
void fill_rows(Vector& result, At at) {
  using Out = decltype(value_of(at(0)));
  if (write_rows(result.values<Out>().data(), result.size(), at) != 0) mark_failures(result, at);
}

// Writes `formula(in[row]...)`, with vector instructions if the types are of 64 bits or fewer.
template <typename Out, typename Formula, typename... In>
u64 combine(std::span<Out> out, Formula formula, Reader<In>... in) {
  if constexpr (sizeof(Out) > sizeof(u64) || ((sizeof(In) > sizeof(u64)) || ...)) {
    return write_rows(out.data(), out.size(), [=](size_t row) { return formula(in[row]...); });
  } else {
    const auto by_blocks = [&](const BlockReader<In>&... blocks) {
      u64 any_failed = 0;
      for (size_t first = 0; first < out.size(); first += kBlockRows) {
        any_failed |=
            vectorised([to = out.data() + first, rows = std::min(kBlockRows, out.size() - first),
                        formula, ... from = blocks.from(first)] {
              return write_rows(to, rows, [=](size_t row) { return formula(from[row]...); });
            });
      }
      return any_failed;
    };
    return by_blocks(BlockReader<In>(in, out.size())...);
  }
}

// The same for a result whose states are in place.
template <typename Formula, typename... In>
Vector fill_from(Vector result, Formula formula, Reader<In>... in) {
  using Out = decltype(value_of(formula(in[0]...)));
  if (combine(result.values<Out>(), formula, in...) != 0)
    mark_failures(result, [=](size_t row) { return formula(in[row]...); });
  return result;
}

// The kernels of Strict functions of one and two arguments.
template <typename In, typename Formula>
Vector map(const KernelArgs& in, Formula formula) {
  return fill_from(in.strict_result(), formula, Reader<In>(in[0]));
}
template <typename A, typename B = A, typename Formula>
Vector zip(const KernelArgs& in, Formula formula) {
  return fill_from(in.strict_result(), formula, Reader<A>(in[0]), Reader<B>(in[1]));
}

// The same two for formulas that call, divide or branch, and so gain nothing from vectors.
template <typename In, typename Formula>
Vector map_rows(const KernelArgs& in, Formula formula) {
  Vector result = in.strict_result();
  fill_rows(result, [formula, a = Reader<In>(in[0])](size_t row) { return formula(a[row]); });
  return result;
}
template <typename A, typename B = A, typename Formula>
Vector zip_rows(const KernelArgs& in, Formula formula) {
  Vector result = in.strict_result();
  fill_rows(result, [formula, a = Reader<A>(in[0]), b = Reader<B>(in[1])](size_t row) {
    return formula(a[row], b[row]);
  });
  return result;
}

// The first argument over a positive number, rounded towards minus infinity.
[[nodiscard]] Vector divide_down(const KernelArgs& in, i64 divisor);

}  // namespace sluice::scalar
