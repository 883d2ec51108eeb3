#include "cpu/cursor.h"

#include <algorithm>

#include "function/evaluate.h"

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
  std::ranges::transform(codes, states, [=](Code code) {
    return nullable && code == null ? State::Null : State::Valid;
  });
  if (!leaf.bounds.can_fail) return;
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] != leaf.lookup->error_code) continue;
    states[i] = State::Error;
    codes[i] = 0;
  }
}

}  // namespace

// A set costs more to test than a range, so sets come last, and the emptiest first.
Cursor::Cursor(const physical::Scan& scan) : scan_(scan), leaf_values_(scan.leaves.size()) {
  for (const ExprPtr& filter : scan.filters)
    (is_maskable(*filter) ? masked_ : evaluated_).push_back(filter.get());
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
  for (const Expr* const filter : evaluated_) {
    if (live_ != 0) filter_by_evaluating(*filter, errors);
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
void Cursor::filter_by_evaluating(const Expr& filter, Mask& errors) {
  const Vector truths = evaluate(filter);
  const auto values = truths.values<i64>();
  BatchArray<u8> stays{};
  std::ranges::transform(values, stays.begin(), [](i64 truth) { return static_cast<u8>(truth); });
  for (size_t i = 0; i < truths.states().size(); ++i) {
    const State state = truths.states()[i];
    stays[i] = state == State::Valid ? stays[i] : static_cast<u8>(state == State::Error);
    if (state == State::Error) errors[(rows()[i] - first_) / 64] |= u64{1} << (rows()[i] % 64);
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
  for (auto& values : leaf_values_) values.reset();
}

std::span<const u32> Cursor::rows() {
  if (!std::exchange(rows_listed_, true)) simd::list_marked(mask_, first_, rows_.data());
  return {rows_.data(), live_};
}

CodeRun Cursor::run_of(const Column& column) const {
  const Codes& codes = column.codes();
  return {codes.data<std::byte>() + (size_t{first_} * codes.width()), codes.width(), count_};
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
  live_ == count_ ? column.codes().read(first_, out) : column.codes().gather(rows(), out);
}

void Cursor::read_pieces(const physical::Leaf& leaf, u32* out) {
  if (!leaf.lookup || leaf.lookup->edges.empty()) {
    read_column(*leaf.column, out);
  } else if (leaf.column->codes().width() <= sizeof(u32)) {
    read_column(*leaf.column, narrow_scratch_.data());
    simd::find_pieces(leaf.lookup->edges, narrow_scratch_.data(), live_, out);
  } else {
    read_column(*leaf.column, std::span(wide_scratch_).first(live_));
    simd::find_pieces(leaf.lookup->edges, wide_scratch_.data(), live_, out);
  }
}

void Cursor::read_wide(const physical::Leaf& leaf, std::span<u64> out) {
  if (!leaf.lookup) {
    read_column(*leaf.column, out);
    return;
  }
  read_pieces(leaf, pieces_.data());
  leaf.lookup->codes.gather(std::span(pieces_).first(out.size()), out);
}

void Cursor::read_leaf(size_t index, OperandCodes& out) {
  const physical::Leaf& leaf = scan_.leaves[index];
  const bool has_states = leaf.bounds.nullable || leaf.bounds.can_fail;
  out.wide = width_for(leaf.last_code()) > sizeof(u32);
  if (out.wide) {
    const auto codes = std::span(out.wide_codes).first(live_);
    read_wide(leaf, codes);
    if (has_states) set_states(leaf, codes, out.states.data());
    return;
  }
  const auto codes = std::span(out.narrow_codes).first(live_);
  read_pieces(leaf, codes.data());
  if (leaf.lookup) simd::look_up(leaf.lookup->codes, codes.data(), live_);
  if (has_states) set_states(leaf, codes, out.states.data());
}

Vector Cursor::values_of(const physical::Leaf& leaf) {
  Buffer<u64> codes(live_);
  read_wide(leaf, codes);
  if (!leaf.is_test()) {
    Vector values = leaf.encoding.decode(codes);
    for (size_t i = 0; leaf.bounds.can_fail && i < live_; ++i) {
      if (codes[i] == leaf.lookup->error_code) values.set_state(i, State::Error);
    }
    return values;
  }
  const std::optional<u64> null = leaf.column->encoding().null_code;
  Vector truths(TypeId::Boolean, live_);
  const auto fill = [&, for_null = holds_for_null(leaf)](const auto& test) {
    std::ranges::transform(codes, truths.values<i64>().begin(),
                           [&](u64 code) { return code == null ? for_null : test.holds(code); });
  };
  leaf.set ? fill(*leaf.set) : fill(physical::CodeRange(*leaf.range));
  if (leaf.bounds.nullable) {
    std::ranges::transform(codes, truths.writable_states().begin(),
                           [=](u64 code) { return code == null ? State::Null : State::Valid; });
  }
  return truths;
}

Vector Cursor::evaluate(const Expr& expr) {
  return sluice::evaluate(expr, live_, [this](size_t leaf) -> const Vector& {
    std::optional<Vector>& values = leaf_values_[leaf];
    if (!values) values = values_of(scan_.leaves[leaf]);
    return *values;
  });
}

void Cursor::read(const physical::Operand& operand, OperandCodes& out) {
  if (operand.leaf) {
    read_leaf(*operand.leaf, out);
    return;
  }
  const auto codes = std::span(out.wide_codes).first(live_);
  if (const std::optional<Polynomial>& polynomial = polynomial_of(operand)) {
    compute(*polynomial, operand, out);
  } else {
    const Vector values = evaluate(*operand.expr);
    operand.encoding.encode(values, codes);
    if (values.states().empty()) out.states.fill(State::Valid);
    std::ranges::copy(values.states(), out.states.begin());
  }
  out.wide = operand.encoding.width() > sizeof(u32);
  if (!out.wide) simd::extract(codes.data(), live_, {.bits = 32}, out.narrow_codes.data());
}

const std::optional<Polynomial>& Cursor::polynomial_of(const physical::Operand& operand) {
  for (const auto& [known, polynomial] : polynomials_) {
    if (known == &operand) return polynomial;
  }
  return polynomials_.emplace_back(&operand, Polynomial::of(operand, scan_)).second;
}

void Cursor::compute(const Polynomial& polynomial, const physical::Operand& operand,
                     OperandCodes& out) {
  using Kind = Polynomial::Step::Kind;
  const auto at = [&](size_t depth) {
    if (depth > stack_.size()) stack_.resize(depth);
    return depth == 0 ? out.wide_codes.data() : stack_[depth - 1].data();
  };
  if (operand.bounds.nullable) out.states.fill(State::Valid);
  size_t depth = 0;
  for (const auto& [kind, leaf_index, offset, factor] : polynomial.steps) {
    if (kind == Kind::Leaf) {
      const physical::Leaf& leaf = scan_.leaves[leaf_index];
      u64* const codes = at(depth++);
      if (leaf.lookup || leaf.column->codes().width() > sizeof(u32)) {
        read_wide(leaf, {codes, live_});
      } else {
        read_column(*leaf.column, narrow_scratch_.data());
        simd::deposit(narrow_scratch_.data(), live_, {.bits = 32}, codes);
      }
      for (size_t i = 0; leaf.bounds.nullable && i < live_; ++i)
        out.states[i] = codes[i] == leaf.encoding.null_code ? State::Null : out.states[i];
    } else {
      --depth;
      (kind == Kind::Add ? simd::add : simd::multiply)(at(depth), live_, at(depth - 1));
    }
    if (offset != 0 || factor != 1)
      simd::scale(at(depth - 1), live_, offset, factor, at(depth - 1));
  }
  const u64 null = operand.encoding.null_code.value_or(0);
  for (size_t i = 0; operand.bounds.nullable && i < live_; ++i)
    out.wide_codes[i] = out.states[i] == State::Null ? null : out.wide_codes[i];
}

void Cursor::test(const Expr& predicate, BatchArray<u32>& out) {
  if (is_maskable(predicate)) {
    Mask marked;
    mark(predicate, marked);
    std::ranges::transform(rows(), out.begin(), [&](u32 row) {
      return -static_cast<u32>((marked[(row - first_) / 64] >> (row % 64)) & 1);
    });
    return;
  }
  // A table of truths, as a filter on a joined column makes, needs no decoding.
  if (const physical::Leaf* const leaf =
          predicate.op == Op::Input ? &scan_.leaves[predicate.index] : nullptr;
      leaf != nullptr && !leaf->bounds.can_fail && !leaf->encoding.dictionary) {
    read_pieces(*leaf, out.data());
    if (leaf->lookup) simd::look_up(leaf->lookup->codes, out.data(), live_);
    const auto truth = static_cast<u32>(leaf->encoding.max_code);
    const u32 ones = leaf->encoding.ordinal(truth) != 0 ? ~u32{0} : 0;
    for (size_t i = 0; i < live_; ++i) out[i] = out[i] == truth ? ones : 0;
    return;
  }
  const Vector truths = evaluate(predicate);
  const auto values = truths.values<i64>();
  for (size_t i = 0; i < live_; ++i) {
    out[i] = -static_cast<u32>(truths.valid(i) && values[i] != 0);
    if (truths.state(i) == State::Error) fail_at(i);
  }
}

void Cursor::fail_at(size_t live_index) {
  const u32 row = rows()[live_index];
  failed_row_ = std::min(row, failed_row_.value_or(row));
}

void Cursor::check(const physical::Operand& operand, const OperandCodes& codes,
                   const u32* applies) {
  for (size_t i = 0; operand.bounds.can_fail && i < live_; ++i) {
    if (codes.states[i] == State::Error && (applies == nullptr || applies[i] != 0)) fail_at(i);
  }
}

}  // namespace sluice::cpu
