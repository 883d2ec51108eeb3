#include "physical/merge/accumulator.h"

#include <array>
#include <limits>

#include "base/error.h"
#include "storage/encode/rank_texts.h"
#include "types/ordinal.h"

namespace sluice::physical {
namespace {

using Kind = AggregateRecipe::Kind;

// A few texts must not keep the whole dictionary of a streamed segment in memory.
Vector without_dictionary(Vector values) {
  constexpr size_t kFew = size_t{1} << 14;
  if (!values.type().is_bytes() || values.size() > kFew) return values;
  Vector own(values.type(), values.size());
  std::ranges::copy(values.values<std::string_view>(), own.values<std::string_view>().begin());
  std::ranges::copy(values.states(), own.writable_states().begin());
  own.keep_alive(pack_texts(own.values<std::string_view>()));
  return own;
}

// -0.0 comes before 0.0 as it does in codes, so the answer does not depend on the segments.
template <typename T>
bool precedes(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return ordinal_of(a) < ordinal_of(b);
  } else {
    return a < b;
  }
}

const Encoding& encoding_of(size_t measure, const GroupProgram& program) {
  return program.operands[program.measures[measure].operand.value_or(0)].encoding;
}

}  // namespace

Accumulator::Accumulator(const AggregateCall& aggregate)
    : aggregate_(aggregate), extremes_(aggregate.type, 0) {
  if (aggregate.distinct)
    seen_.emplace(std::array<Type, 2>{TypeId::BigInt, aggregate.argument->type});
  if (aggregate.is_arg_extreme()) seconds_ = Vector(aggregate.second->type, 0);
  if (aggregate.needs_values()) bags_.emplace(aggregate.argument->type);
}

bool Accumulator::is_extreme() const {
  return aggregate_.kind == AggregateKind::Min || aggregate_.kind == AggregateKind::Max ||
         aggregate_.is_arg_extreme();
}

bool Accumulator::is_sum() const {
  return aggregate_.kind != AggregateKind::Count && !is_extreme() && !bags_;
}

void Accumulator::resize(size_t groups) {
  counts_.resize(groups, 0);
  if (aggregate_.is_arg_extreme())
    seconds_.append(Vector::nulls(seconds_.type(), groups - seconds_.size()));
  if (is_extreme()) {
    extremes_.append(Vector::nulls(aggregate_.type, groups - extremes_.size()));
  } else if (is_sum()) {
    sums_.resize(groups);
    non_finite_.resize(groups);
  }
}

void Accumulator::add(const AggregateRecipe& recipe, const Partial& partial) {
  const std::span<const u64> counts = partial.groups.measures[recipe.count].front();
  if (recipe.kind == Kind::Distinct) {
    // Groups that differ only in a key's sign of zero share a target, so pairs may repeat.
    const bool are_distinct = codes_tell_apart(partial.program.keys);
    add_values(partial.last_key, partial.targets,
               first_sightings(partial.last_key, partial.targets, are_distinct));
    return;
  }
  if (recipe.kind == Kind::ByValue) {
    add_values(partial.last_key, partial.targets, counts);
    return;
  }
  for (size_t i = 0; i < counts.size(); ++i) counts_[partial.targets[i]] += counts[i];
  if (is_extreme()) {
    const Measure& measure = partial.program.measures[recipe.value.value_or(0)];
    const Digits& digits = partial.groups.measures[recipe.value.value_or(0)];
    const auto decode = [&](std::optional<size_t> operand, std::span<const u64> codes) {
      Vector values =
          without_dictionary(partial.program.operands[operand.value()].encoding.decode(codes));
      std::ranges::transform(counts, values.writable_states().begin(),
                             [](u64 count) { return count == 0 ? State::Null : State::Valid; });
      return values;
    };
    const Vector found = decode(measure.operand, digits.front());
    if (measure.second) {
      add_by_second(decode(measure.second, digits.back()), found, partial.targets);
    } else if (aggregate_.is_arg_extreme()) {
      add_by_second(found, without_dictionary(partial.last_key), partial.targets);
    } else {
      add_extremes(found, partial.targets);
    }
  } else if (bags_) {
    add_places(recipe, partial);
  } else if (is_sum() && encoding_of(recipe.value.value_or(0), partial.program).type.is_real()) {
    add_float_sums(recipe, partial);
  } else if (is_sum()) {
    add_integer_sums(recipe, partial);
  }
}

void Accumulator::add(size_t group, const RunningSum& sum) {
  counts_[group] += sum.count();
  non_finite_[group] |= sum.non_finite();
  sums_.add(group, sum.total());
}

void Accumulator::add_extremes(const Vector& found, std::span<const u32> targets) {
  extremes_.keep_alive(found);
  const auto states = extremes_.writable_states();
  const bool is_min = aggregate_.kind != AggregateKind::Max;
  with_storage(found.type().storage(), [&]<typename T>(T) {
    const auto values = found.values<T>();
    const auto best = extremes_.values<T>();
    for (size_t i = 0; i < values.size(); ++i) {
      if (!found.valid(i)) continue;
      const u32 group = targets[i];
      const bool better =
          is_min ? precedes(values[i], best[group]) : precedes(best[group], values[i]);
      if (better || states[group] == State::Null) best[group] = values[i];
      states[group] = State::Valid;
    }
  });
}

// A group forgets its value when a better second argument comes. Rows that tie with it then
// compete.
void Accumulator::add_by_second(const Vector& found, const Vector& seconds,
                                std::span<const u32> targets) {
  seconds_.keep_alive(seconds);
  const bool is_min = aggregate_.kind == AggregateKind::ArgMin;
  Buffer<u32> rows;
  Buffer<u32> groups;
  with_storage(seconds.type().storage(), [&]<typename T>(T) {
    const auto own = seconds.values<T>();
    const auto best = seconds_.values<T>();
    const auto beats = [is_min](const T& a, const T& b) {
      return is_min ? sql_less(a, b) : sql_less(b, a);
    };
    for (u32 row = 0; row < own.size(); ++row) {
      const u32 group = targets[row];
      if (!found.valid(row) || !seconds.valid(row)) continue;
      if (seconds_.valid(group) && !beats(own[row], best[group])) continue;
      best[group] = own[row];
      seconds_.set_state(group, State::Valid);
      extremes_.set_state(group, State::Null);
    }
    for (u32 row = 0; row < own.size(); ++row) {
      if (!seconds.valid(row) || beats(best[targets[row]], own[row])) continue;
      rows.push_back(row);
      groups.push_back(targets[row]);
    }
  });
  add_extremes(found.take(rows), groups);
}

void Accumulator::add_places(const AggregateRecipe& recipe, const Partial& partial) {
  const size_t measure = recipe.value.value_or(0);
  const Buffer<u64>& counts = partial.groups.measures[recipe.count].front();
  Buffer<u64> times(counts.size());
  for (u64 place = 0; const Buffer<u64>& codes : partial.groups.measures[measure]) {
    std::ranges::transform(counts, times.begin(), [place](u64 count) { return count > place; });
    bags_.value().add(encoding_of(measure, partial.program).decode(codes), partial.targets, times);
    ++place;
  }
}

void Accumulator::add_multiple(size_t group, i128 value, u64 times) {
  if (bits_in(magnitude(value)) <= 64) {
    sums_.add(group, value * times, 0);
  } else {
    sums_.add(group, i128{static_cast<u64>(value)} * times, 0);
    sums_.add(group, (value >> 64) * times, 64);
  }
}

// The sum of values is count * base + stride * the sum of codes.
void Accumulator::add_integer_sums(const AggregateRecipe& recipe, const Partial& partial) {
  const size_t measure = recipe.value.value_or(0);
  const Encoding& encoding = encoding_of(measure, partial.program);
  const auto& counts = partial.groups.measures[recipe.count].front();
  const Digits& digits = partial.groups.measures[measure];
  const int bits =
      bits_in(magnitude(encoding.base) | magnitude(encoding.ordinal(encoding.max_code)));
  sums_.cover(0, bits);
  // A segment's total fits 128 bits unless its values are nearly that long themselves.
  const bool in_one = bits + bits_in(kSegmentRows) < 128;
  for (size_t i = 0; i < counts.size(); ++i) {
    u128 codes = 0;
    for (size_t digit = digits.size(); digit-- > 0;) codes = (codes << 32) + digits[digit][i];
    const u32 group = partial.targets[i];
    if (in_one) {
      const u128 total = (static_cast<u128>(encoding.base) * counts[i]) + (codes * encoding.stride);
      sums_.add(group, static_cast<i128>(total), 0);
      continue;
    }
    add_multiple(group, encoding.base, counts[i]);
    for (int shift = 0; shift < 96; shift += 32) {
      sums_.add(group, i128{encoding.stride} * static_cast<u32>(codes >> shift), shift);
    }
  }
}

void Accumulator::add_float_sums(const AggregateRecipe& recipe, const Partial& partial) {
  const size_t index = recipe.value.value_or(0);
  const Measure& measure = partial.program.measures[index];
  const auto& counts = partial.groups.measures[recipe.count].front();
  const Digits& digits = partial.groups.measures[index];
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    const u32 group = partial.targets[i];
    int low = measure.low;
    if (recipe.kind == Kind::ByBand) {
      low += (32 * static_cast<int>(partial.last_key.integer(i))) +
             ((measure.second ? 2 : 1) * kLeastExponent);
    }
    sums_.cover(low, low + measure.bits);
    sums_.add(group, -i128{counts[i]}, low + measure.bits - 1);
    for (size_t digit = 0; digit < digits.size(); ++digit) {
      sums_.add(group, digits[digit][i], low + (32 * static_cast<int>(digit)));
    }
    if (recipe.non_finite) {
      non_finite_[group] |= static_cast<u8>(partial.groups.measures[*recipe.non_finite].front()[i]);
    }
  }
}

// 1 for each pair of a group and a value that no earlier segment had, else 0.
Buffer<u64> Accumulator::first_sightings(const Vector& values, std::span<const u32> targets,
                                         bool are_distinct) {
  Batch pairs{targets.size(), {Vector(TypeId::BigInt, targets.size()), values}};
  std::ranges::copy(targets, pairs.columns[0].values<i64>().begin());
  RowIndex& seen = seen_.value();
  size_t next = seen.size();
  Buffer<u64> times;
  times.reserve(pairs.rows);
  for (const u32 number : seen.insert(std::move(pairs), are_distinct)) {
    times.push_back(number == next ? 1 : 0);
    next += static_cast<size_t>(times.back());
  }
  return times;
}

void Accumulator::add_values(const Vector& values, std::span<const u32> targets,
                             std::span<const u64> times) {
  if (bags_ && seen_ && values.type().is_real()) {
    // Which zero came first must not show.
    Vector unsigned_zeros = values;
    for (double& value : unsigned_zeros.values<double>()) value += 0.0;
    return bags_->add(unsigned_zeros, targets, times);
  }
  if (bags_) return bags_->add(values, targets, times);
  for (size_t i = 0; i < times.size(); ++i) {
    if (times[i] == 0 || !values.valid(i)) continue;
    const u32 group = targets[i];
    counts_[group] += times[i];
    if (!is_sum()) continue;
    if (!values.type().is_real()) {
      sums_.cover(0, bits_in(magnitude(values.integer(i))));
      add_multiple(group, values.integer(i), times[i]);
    } else if (const double value = values.values<double>()[i]; !std::isfinite(value)) {
      non_finite_[group] |= static_cast<u8>(non_finite_flags(value));
    } else if (value != 0 && aggregate_.kind == AggregateKind::Squares) {
      // Squares come here only for DISTINCT, so once each.
      const auto [mantissa, exponent] = unpack(value);
      sums_.cover(2 * exponent, 2 * (exponent + bits_in(mantissa)));
      sums_.add(group, i128{mantissa} * mantissa, 2 * exponent);
    } else if (value != 0) {
      const auto [mantissa, exponent] = unpack(value);
      sums_.cover(exponent, exponent + bits_in(mantissa));
      sums_.add(group, (value < 0 ? -i128{mantissa} : i128{mantissa}) * times[i], exponent);
    }
  }
}

double Accumulator::real_result(size_t group) const {
  using Limits = std::numeric_limits<double>;
  switch (non_finite_[group]) {
    case 0: break;
    case kSawInfinity: return Limits::infinity();
    case kSawMinusInfinity: return -Limits::infinity();
    default: return Limits::quiet_NaN();
  }
  const u64 divisor = aggregate_.kind == AggregateKind::Avg ? counts_[group] : 1;
  return sums_.quotient(group, divisor, aggregate_.argument->type.scale);
}

Results Accumulator::finish() && {
  if (is_extreme()) return {std::move(extremes_)};
  if (bags_ && aggregate_.is_list()) return bags_->extremes(aggregate_, counts_.size());
  if (bags_) return {bags_->quantiles(aggregate_, counts_.size())};
  if (is_sum()) return {finish_sums()};
  Vector counts(aggregate_.type, counts_.size());
  std::ranges::copy(counts_, counts.values<i64>().begin());
  return {std::move(counts)};
}

Vector Accumulator::finish_sums() const {
  const Type type = aggregate_.type;
  Vector result = Vector::nulls(type, counts_.size());
  const auto states = result.writable_states();
  const Interval range = type.range();
  const auto reals = type.is_real() ? result.values<double>() : std::span<double>();
  const auto integers = type.is_real() ? std::span<i128>() : result.values<i128>();
  for (size_t group = 0; group < counts_.size(); ++group) {
    if (counts_[group] == 0) continue;
    states[group] = State::Valid;
    if (type.is_real()) {
      reals[group] = real_result(group);
      continue;
    }
    const std::optional<i128> total = sums_.integer(group);
    if (!total || !range.contains({*total, *total})) {
      fail(ErrorKind::Data, "overflow: a sum does not fit {}", type.name());
    }
    integers[group] = *total;
  }
  return result;
}

}  // namespace sluice::physical
