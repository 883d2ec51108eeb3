#include "cpu/cursor.h"

#include <algorithm>

#include "base/vectorised.h"
#include "function/narrowing.h"

namespace sluice::cpu {
namespace {

// Below one live row in this many, fetching each beats compressing the batch.
constexpr u32 kSparse = 12;

Mask mask_of_first(u32 count) {
  Mask mask{};
  std::fill_n(mask.begin(), count / 64, ~u64{0});
  if (count % 64 != 0) mask[count / 64] = (u64{1} << (count % 64)) - 1;
  return mask;
}

template <typename Combine>
void combine(Mask& into, const Mask& other, Combine operation) {
  std::ranges::transform(into, other, into.begin(), operation);
}

bool holds(const physical::Leaf& test, u64 code) {
  return test.set ? test.set->holds(code) : test.range->holds(code);
}

bool holds_for_null(const physical::Leaf& test) {
  return test.range && test.range->on_null == true;
}

template <typename Code>
void set_states(const physical::Leaf& leaf, std::span<Code> codes, State* states) {
  const bool nullable = leaf.encoding.null_code.has_value();
  const auto null = static_cast<Code>(leaf.encoding.null_code.value_or(0));
  const auto state_of = [=](Code code) {
    return nullable && code == null ? State::Null : State::Valid;
  };
  transform_each(codes.size(), states, state_of, codes.data());
  if (!leaf.bounds.can_fail) return;
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] != leaf.lookup->error_code) continue;
    states[i] = State::Error;
    codes[i] = 0;
  }
}

// As the evaluator sees it.
Type type_of(const physical::Leaf& leaf) {
  if (leaf.is_test()) return TypeId::Boolean;
  const Type type = leaf.encoding.type;
  return leaf.encoding.dictionary ? type : narrowest(type, leaf.bounds.range);
}

// FALSE and NULL give 0.
template <typename Out>
void read_truths(const Vector& truths, Out on_true, Out on_error, Out* out) {
  const i64* const values = truths.values<i64>().data();
  const auto of_valid = [=](i64 truth) { return truth != 0 ? on_true : Out{0}; };
  if (truths.states().empty()) return transform_each(truths.size(), out, of_valid, values);
  const auto of_any = [=](i64 truth, State state) {
    const Out otherwise = state == State::Error ? on_error : Out{0};
    return state == State::Valid ? of_valid(truth) : otherwise;
  };
  transform_each(truths.size(), out, of_any, values, truths.states().data());
}

}  // namespace

// A set costs more to test than a range, so sets come last, and the emptiest first.
Cursor::Cursor(const physical::Scan& scan, const Wanted& wanted)
    : scan_(scan), leaves_(scan.leaves.size()) {
  for (const ExprPtr& filter : scan.filters) {
    if (is_maskable(*filter)) {
      masked_.push_back(filter.get());
    } else {
      evaluated_.push_back(compile({&filter, 1}));
    }
  }
  std::vector<ExprPtr> computed;
  const auto want = [&](const ExprPtr& expr) {
    if (places_.emplace(expr.get(), computed.size()).second) computed.push_back(expr);
  };
  const auto want_computed = [&](const physical::Operand& operand) {
    if (!operand.leaf) want(operand.expr);
  };
  std::ranges::for_each(wanted.keys, want_computed);
  for (const ExprPtr& predicate : wanted.predicates) {
    if (!is_maskable(*predicate)) want(predicate);
  }
  std::ranges::for_each(wanted.operands, want_computed);
  if (!computed.empty()) computed_ = compile(computed);
  if (masked_.size() < 2) return;
  std::ranges::stable_sort(masked_, {}, [&](const Expr* filter) {
    if (filter->op != Op::Input) return 1.0;
    const physical::Leaf& leaf = scan.leaves[filter->index];
    if (!leaf.set) return 0.0;
    return leaf.set->outside ? 1
                             : leaf.set->codes->count /
                                   (static_cast<double>(leaf.column->encoding().max_code) + 1);
  });
}

void Cursor::keep_members_of(const physical::Leaf& leaf, Mask& mask) const {
  const std::optional<u64> null = leaf.column->encoding().null_code;
  leaf.column->codes().visit([&](const auto* codes) {
    for (size_t word = 0; word < mask.size(); ++word) {
      for (u64 rest = mask[word]; rest != 0; rest &= rest - 1) {
        const int bit = std::countr_zero(rest);
        const u64 code = codes[first_ + (64 * word) + static_cast<size_t>(bit)];
        mask[word] ^= u64{code == null || !leaf.set->holds(code)} << bit;
      }
    }
  });
}

u32 Cursor::seek(u32 first, u32 count, RangeCache* shared) {
  shared_ = shared;
  ahead_.clear();
  first_ = first;
  count_ = count;
  Mask mask = mask_of_first(count);
  for (const Expr* const filter : masked_) {
    const physical::Leaf* const leaf =
        filter->op == Op::Input ? &scan_.leaves[filter->index] : nullptr;
    const u32 live = filter == masked_.front() ? count : simd::count_marked(mask);
    if (live == 0) break;
    if (leaf != nullptr && leaf->set && live * kSparse < count) {
      keep_members_of(*leaf, mask);
      continue;
    }
    Mask marked;
    mark(*filter, marked);
    combine(mask, marked, std::bit_and{});
  }
  set_mask(mask);
  if (evaluated_.empty()) return live_;

  Mask errors{};
  for (Evaluator& filter : evaluated_) {
    if (live_ != 0) filter_by_evaluating(filter, errors);
  }
  combine(errors, mask_, std::bit_and{});
  if (simd::count_marked(errors) != 0) {
    simd::list_marked(errors, first_, pieces_.data());
    failed_row_ = std::min(pieces_[0], failed_row_.value_or(pieces_[0]));
  }
  return live_;
}

bool Cursor::is_maskable(const Expr& predicate) const {
  if (predicate.op == Op::Input) return scan_.leaves[predicate.index].is_test();
  return (predicate.op == Op::And || predicate.op == Op::Or) &&
         std::ranges::all_of(predicate.args,
                             [this](const ExprPtr& arg) { return is_maskable(*arg); });
}

void Cursor::mark(const Expr& predicate, Mask& out) const {
  Mask other{};
  if (predicate.op != Op::Input) {
    mark(*predicate.args.front(), out);
    for (const ExprPtr& arg : std::span(predicate.args).subspan(1)) {
      mark(*arg, other);
      predicate.op == Op::And ? combine(out, other, std::bit_and{})
                              : combine(out, other, std::bit_or{});
    }
    return;
  }
  const physical::Leaf& leaf = scan_.leaves[predicate.index];
  out = {};
  if (leaf.set) {
    simd::mark_members(run_of(*leaf.column), leaf.set->codes->words.data(), out);
  } else {
    mark_range({leaf.column.get(), leaf.range->low, leaf.range->span}, out);
  }
  if (leaf.set ? leaf.set->outside : leaf.range->outside)
    std::ranges::transform(out, out.begin(), std::bit_not{});
  const std::optional<u64> null = leaf.column->encoding().null_code;
  if (!null || holds(leaf, *null) == holds_for_null(leaf)) return;
  mark_range({leaf.column.get(), *null, 0}, other);
  combine(out, other, std::bit_xor{});
}

void Cursor::mark_range(const RangeCache::Range& range, Mask& out) const {
  const auto make = [&](Mask& mask) {
    simd::mark_range(run_of(*range.column), range.low, range.span, mask);
  };
  if (shared_ == nullptr) {
    make(out);
  } else {
    out = shared_->mask_of(range, first_, make);
  }
}

// A row with an Error stays live, since a later filter may yet drop it.
void Cursor::filter_by_evaluating(Evaluator& filter, Mask& errors) {
  filter.restart();
  const Vector& truths = evaluate(filter, 0);
  BatchArray<u8> stays{};
  read_truths<u8>(truths, 1, 1, stays.data());
  if (has_errors(truths.states())) {
    for (size_t i = 0; const u32 row : rows())
      errors[(row - first_) / 64] |= u64{truths.state(i++) == State::Error} << (row % 64);
  }
  keep_where(stays);
}

void Cursor::keep_members(const u32* places, const u32* words) {
  BatchArray<u8> stays{};
  for (size_t i = 0; i < live_; ++i) stays[i] = (words[places[i] / 32] >> (places[i] % 32)) & 1;
  keep_where(stays);
}

void Cursor::keep_where(const BatchArray<u8>& stays) {
  BatchArray<u8> by_row{};
  if (live_ != count_) {
    const auto live_rows = rows();
    for (size_t i = 0; i < live_rows.size(); ++i) by_row[live_rows[i] - first_] = stays[i];
  }
  Mask mask{};
  simd::mark_range({live_ == count_ ? stays.data() : by_row.data(), 1, count_}, 1, 0, mask);
  set_mask(mask);
}

void Cursor::set_mask(const Mask& mask) {
  mask_ = mask;
  live_ = simd::count_marked(mask);
  rows_listed_ = false;
  ++batch_;
  if (computed_) computed_->restart();
}

std::span<const u32> Cursor::rows() {
  if (!std::exchange(rows_listed_, true)) simd::list_marked(mask_, first_, rows_.data());
  return {rows_.data(), live_};
}

CodeRun Cursor::run_of(const Column& column) const {
  const Codes& codes = column.codes();
  return {codes.data<std::byte>() + (size_t{first_} * codes.width()), codes.width(), count_};
}

void Cursor::expect_next_batch(const Column& column) {
  const u32 next = first_ + kBatchRows;
  if (next + kBatchRows <= column.rows())
    ahead_.add(std::as_bytes(std::span(column.codes().data<u64>() + next, kBatchRows)));
}

void Cursor::read_column(const Column& column, u32* out) {
  if (live_ * kSparse >= count_) {
    simd::widen(run_of(column), live_ == count_ ? nullptr : &mask_, out);
    return;
  }
  column.codes().visit([&](const auto* codes) {
    std::ranges::transform(rows(), out, [codes](u32 row) { return static_cast<u32>(codes[row]); });
  });
}

void Cursor::read_column(const Column& column, std::span<u64> out) {
  if (column.codes().width() != sizeof(u64) || live_ * kSparse < count_)
    return live_ == count_ ? column.codes().read(first_, out) : column.codes().gather(rows(), out);
  expect_next_batch(column);
  simd::widen(run_of(column), live_ == count_ ? nullptr : &mask_, out.data());
}

void Cursor::read_pieces(size_t index, u32* out) {
  const physical::Leaf& leaf = scan_.leaves[index];
  if (!leaf.lookup || leaf.lookup->edges.empty()) return read_column(*leaf.column, out);
  const auto find = [&](const auto& codes) {
    std::unique_ptr<PieceFinder>& finder = leaves_[index].finder;
    if (!finder && simd::find_few_pieces(leaf.lookup->edges, codes.data(), live_, out)) return;
    if (!finder) finder = std::make_unique<PieceFinder>(leaf.lookup->edges);
    finder->find(std::span(codes).first(live_), out);
  };
  if (leaf.column->codes().width() <= sizeof(u32)) {
    read_column(*leaf.column, narrow_scratch_.data());
    find(narrow_scratch_);
  } else {
    read_column(*leaf.column, std::span(wide_scratch_).first(live_));
    find(wide_scratch_);
  }
}

void Cursor::read_wide(size_t index, std::span<u64> out) {
  const physical::Leaf& leaf = scan_.leaves[index];
  if (!leaf.lookup) return read_column(*leaf.column, out);
  read_pieces(index, pieces_.data());
  leaf.lookup->codes.gather(std::span(pieces_).first(out.size()), out);
}

void Cursor::read_leaf(size_t index, OperandCodes& out) {
  const physical::Leaf& leaf = scan_.leaves[index];
  const bool has_states = leaf.bounds.nullable || leaf.bounds.can_fail;
  out.wide = width_for(leaf.last_code()) > sizeof(u32);
  if (out.wide) {
    const auto codes = std::span(out.wide_codes).first(live_);
    read_wide(index, codes);
    if (has_states) set_states(leaf, codes, out.states.data());
    return;
  }
  const auto codes = std::span(out.narrow_codes).first(live_);
  read_pieces(index, codes.data());
  if (leaf.lookup) simd::look_up(leaf.lookup->codes, codes.data(), live_);
  if (has_states) set_states(leaf, codes, out.states.data());
}

// All ones for each live row that is marked, and 0 for the others.
void Cursor::spread(const Mask& marked, u32* out) {
  u32* const all = live_ == count_ ? out : narrow_scratch_.data();
  vectorised([all, marked, halves = ceil_div(count_, 32U)] {
    for (size_t half = 0; half < halves; ++half) {
      const auto bits = static_cast<u32>(marked[half / 2] >> (32 * (half % 2)));
      for (u32 bit = 0; bit < 32; ++bit) all[(32 * half) + bit] = -((bits >> bit) & 1);
    }
  });
  if (all != out) simd::widen({all, sizeof(u32), count_}, &mask_, out);
}

void Cursor::decode_test(size_t index, Vector& out) {
  const physical::Leaf& leaf = scan_.leaves[index];
  Mask marked;
  mark({.op = Op::Input, .index = index}, marked);
  spread(marked, pieces_.data());
  transform_each(
      live_, out.values<i64>().data(), [](u32 ones) { return i64{ones & 1}; }, pieces_.data());
  const std::optional<u64> null = leaf.column->encoding().null_code;
  if (!leaf.bounds.nullable || !null) return;
  marked = {};
  mark_range({leaf.column.get(), *null, 0}, marked);
  spread(marked, pieces_.data());
  transform_each(
      live_, out.writable_states().data(),
      [](u32 ones) { return ones != 0 ? State::Null : State::Valid; }, pieces_.data());
}

const Vector& Cursor::values_of(size_t index) {
  const physical::Leaf& leaf = scan_.leaves[index];
  Vector& values = leaves_[index].values;
  if (std::exchange(leaves_[index].batch, batch_) == batch_) return values;
  values.reset(type_of(leaf), live_);
  const auto decode = [&](const auto* codes) {
    leaf.encoding.decode(codes, values);
    for (size_t i = 0; leaf.bounds.can_fail && i < live_; ++i) {
      if (codes[i] == leaf.lookup->error_code) values.set_state(i, State::Error);
    }
  };
  if (leaf.is_test()) {
    decode_test(index, values);
  } else if (!leaf.lookup && live_ == count_ && leaf.column->codes().width() == sizeof(u64)) {
    expect_next_batch(*leaf.column);
    decode(leaf.column->codes().data<u64>() + first_);
  } else if (width_for(leaf.last_code()) > sizeof(u32)) {
    read_wide(index, std::span(wide_scratch_).first(live_));
    decode(wide_scratch_.data());
  } else {
    read_pieces(index, pieces_.data());
    if (leaf.lookup) simd::look_up(leaf.lookup->codes, pieces_.data(), live_);
    decode(pieces_.data());
  }
  return values;
}

Evaluator Cursor::compile(std::span<const ExprPtr> exprs) {
  const auto input = [this](size_t index) {
    return NarrowInput{type_of(scan_.leaves[index]), scan_.leaves[index].bounds};
  };
  std::vector<const Expr*> roots;
  for (const ExprPtr& expr : exprs)
    roots.push_back(compiled_.emplace_back(narrowed(expr, input)).get());
  return Evaluator(roots, [this](size_t index) { return scan_.leaves[index].bounds; });
}

const Vector& Cursor::evaluate(Evaluator& evaluator, size_t expr) {
  const Vector& values =
      evaluator.values_of(expr, [this](size_t leaf) -> const Vector& { return values_of(leaf); });
  return values.size() == live_ ? values : repeated_ = values.repeat(0, live_);
}

void Cursor::read(const physical::Operand& operand, OperandCodes& out) {
  if (operand.leaf) return read_leaf(*operand.leaf, out);
  const auto codes = std::span(out.wide_codes).first(live_);
  const Vector& values = evaluate(computed_.value(), places_.at(operand.expr.get()));
  if (values.states().empty()) out.states.fill(State::Valid);
  std::ranges::copy(values.states(), out.states.begin());
  out.reals =
      values.type().is_real() && &values != &repeated_ ? values.values<double>().data() : nullptr;
  if (out.reals != nullptr && out.skips_codes) return;
  operand.encoding.encode(values, codes);
  out.wide = operand.encoding.width() > sizeof(u32);
  if (!out.wide) simd::extract(codes.data(), live_, {.bits = 32}, out.narrow_codes.data());
}

void Cursor::test(const Expr& predicate, BatchArray<u32>& out) {
  if (is_maskable(predicate)) {
    Mask marked;
    mark(predicate, marked);
    return spread(marked, out.data());
  }
  const Vector& truths = evaluate(computed_.value(), places_.at(&predicate));
  read_truths<u32>(truths, ~u32{0}, 0, out.data());
  if (!has_errors(truths.states())) return;
  fail_at(static_cast<size_t>(std::ranges::find(truths.states(), State::Error) -
                              truths.states().begin()));
}

void Cursor::fail_at(size_t live_index) {
  const u32 row = rows()[live_index];
  failed_row_ = std::min(row, failed_row_.value_or(row));
}

void Cursor::check(const physical::Operand& operand, const OperandCodes& codes,
                   const u32* applies) {
  if (!operand.bounds.can_fail || !has_errors(std::span(codes.states).first(live_))) return;
  for (size_t i = 0; i < live_; ++i) {
    if (codes.states[i] == State::Error && (applies == nullptr || applies[i] != 0)) fail_at(i);
  }
}

}  // namespace sluice::cpu
