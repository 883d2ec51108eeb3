// Functions that find, replace, pad and rearrange the parts of a text.
#include <array>
#include <new>

#include "function/scalar/rows.h"
#include "text/characters.h"
#include "text/clusters.h"
#include "text/utf8.h"
#include "types/hashing.h"

namespace sluice::scalar {
namespace {

i64 characters_in(Text value) { return static_cast<i64>(text::count_characters(value)); }

Text first_characters(Text value, i64 count) {
  return value.substr(0, value.size() - text::without_first(value, count).size());
}

// A negative count leaves out so many at the other end.
Vector left_part(const KernelArgs& in) {
  return map_valid<Text, i64>(in, [](Text value, i64 count) {
    return first_characters(value, count < 0 ? characters_in(value) + count : count);
  });
}

Vector right_part(const KernelArgs& in) {
  return map_valid<Text, i64>(in, [](Text value, i64 count) {
    return text::without_first(
        value, count < 0 ? -std::max(count, -INT64_MAX) : characters_in(value) - count);
  });
}

Vector position_of(const KernelArgs& in) {
  return map_valid<Text, Text>(in, [](Text value, Text part) {
    const size_t at = value.find(part);
    return at == Text::npos ? 0 : characters_in(value.substr(0, at)) + 1;
  });
}

Vector replace_all(const KernelArgs& in) {
  return write_valid<Text, Text, Text>(in, [](Draft& out, Text value, Text from, Text to) {
    for (size_t at = 0; !from.empty() && (at = value.find(from)) != Text::npos;) {
      out.append(value.substr(0, at)).append(to);
      value.remove_prefix(at + from.size());
    }
    out += value;
  });
}

// An empty separator splits a text into its characters.
Text nth_part(Text value, Text separator, i64 number) {
  if (number < 0) {
    i64 parts = separator.empty() ? characters_in(value) : 1;
    for (size_t at = 0; !separator.empty() && (at = value.find(separator, at)) != Text::npos;
         at += separator.size())
      ++parts;
    number += parts + 1;
  }
  if (number <= 0) return {};
  if (separator.empty()) return first_characters(text::without_first(value, number - 1), 1);
  for (; number > 1; --number) {
    const size_t at = value.find(separator);
    if (at == Text::npos) return {};
    value.remove_prefix(at + separator.size());
  }
  return value.substr(0, value.find(separator));
}

// Doubles what is there, so a long result takes few copies.
void append_times(Draft& out, Text piece, i64 times) {
  if (times <= 0 || piece.empty()) return;
  if (i128{times} * std::ssize(piece) > PTRDIFF_MAX / 2) throw std::bad_alloc();
  const size_t start = out.size();
  const size_t bytes = piece.size() * static_cast<size_t>(times);
  out.reserve(start + bytes);
  out += piece;
  for (size_t done = piece.size(); done < bytes; done *= 2)
    out.append(out.data() + start, std::min(done, bytes - done));
}

Vector repeat_text(const KernelArgs& in) {
  return write_valid<Text, i64>(in, [](Draft& out, Text value, i64 times) {
    if (i128{times} * std::ssize(value) > kLongestMadeText) return false;
    append_times(out, value, times);
    return true;
  });
}

template <bool kAtStart>
Vector pad(const KernelArgs& in) {
  return write_valid<Text, i64, Text>(in, [](Draft& out, Text value, i64 length, Text filler) {
    const Text kept = first_characters(value, length);
    const i64 missing = std::max<i64>(length, 0) - characters_in(kept);
    if (length > kLongestMadeText || (missing > 0 && filler.empty())) return false;
    if (!kAtStart) out += kept;
    if (missing > 0) {
      const i64 each = characters_in(filler);
      append_times(out, filler, missing / each);
      out += first_characters(filler, missing % each);
    }
    if (kAtStart) out += kept;
    return true;
  });
}

[[gnu::cold]] std::string too_long(const Expr& expr, SpeltArgs args) {
  if (args.size() == 3 && args[2].empty())
    return "lpad and rpad cannot pad with an empty text; give a character such as ' '";
  return fmt::format("a {} of {} would make a text of more than {} bytes",
                     expr.args.size() == 3 ? "length" : "count", args[1], kLongestMadeText);
}

Vector reverse_text(const KernelArgs& in) {
  return write_valid<Text>(in, [](Draft& out, Text value) {
    out = value;
    if (text::is_ascii(value)) {
      std::ranges::reverse(out);
      return;
    }
    while (!value.empty()) {
      const size_t bytes = text::first_cluster_bytes(value);
      text::copy_text(value.substr(0, bytes), out.data() + value.size() - bytes);
      value.remove_prefix(bytes);
    }
  });
}

Vector without_accents(const KernelArgs& in) {
  std::string plain;
  return write_valid<Text>(in, [&](Draft& out, Text value) {
    out = text::is_ascii(value) ? value : text::strip_accents(value, plain);
  });
}

// What each character becomes. The first mention of one decides, and one past the end of `to` goes.
class Translation {
 public:
  void prepare(Text from, Text to) {
    if (from == from_ && to == to_) return;
    from_ = from;
    to_ = to;
    ascii_.fill(std::nullopt);
    others_.clear();
    for (size_t at = 0; at < from.size();) {
      const char32_t character = text::next_character(from, at);
      const Text target = first_characters(to, 1);
      to.remove_prefix(target.size());
      if (character >= ascii_.size()) {
        others_.emplace(character, target);
      } else if (!ascii_[character]) {
        ascii_[character] = target;
      }
    }
  }

  void apply(Text value, Draft& out) const {
    for (size_t at = 0; at < value.size();) {
      const size_t start = at;
      const char32_t character = text::next_character(value, at);
      Text target = value.substr(start, at - start);
      if (character < ascii_.size()) {
        target = ascii_[character].value_or(target);
      } else if (const auto found = others_.find(character); found != others_.end()) {
        target = found->second;
      }
      for (const char byte : target) out += byte;
    }
  }

 private:
  Text from_;
  Text to_;
  std::array<std::optional<Text>, 128> ascii_;
  HashMap<u32, Text> others_;
};

Vector translate(const KernelArgs& in) {
  Translation translation;
  return write_valid<Text, Text, Text>(in, [&](Draft& out, Text value, Text from, Text to) {
    translation.prepare(from, to);
    translation.apply(value, out);
  });
}

template <i64 kOfEmpty>
Vector first_code_point(const KernelArgs& in) {
  return map_valid<Text>(in, [](Text value) {
    size_t at = 0;
    return value.empty() ? kOfEmpty : i64{text::next_character(value, at)};
  });
}

constexpr i64 kLastCodePoint = 0x10ffff;

MaybeInterval code_point_range(const BoundsArgs& /*in*/) { return Interval{-1, kLastCodePoint}; }

Vector character_of(const KernelArgs& in) {
  return write_valid<i64>(in, [](Draft& out, i64 point) {
    const auto character = static_cast<char32_t>(point);
    if (point < 0 || point > kLastCodePoint || text::is_surrogate(character)) return false;
    out = text::encode({&character, 1});
    return true;
  });
}

// Only a NULL separator makes it NULL.
Vector join_texts(const KernelArgs& in) {
  Vector result = in.result();
  std::vector<Reader<Text>> parts;
  for (const Vector* const arg : in.args) parts.emplace_back(*arg);
  Draft draft;
  fill_rows(result, [&](size_t row) {
    draft.clear();
    State state = state_at(in[0], row);
    for (size_t part = 1, written = 0; part < parts.size(); ++part) {
      const State own = state_at(in[part], row);
      if (own == State::Error) state = own;
      if (own != State::Valid || state != State::Valid) continue;
      if (written++ != 0) draft += parts[0][row];
      draft += parts[part][row];
    }
    if (state != State::Valid) result.set_state(row, state);
    return result.store(draft);
  });
  return result;
}

[[gnu::cold]] Operand bind_join_texts(const FunctionCall& call) {
  std::vector<ExprPtr> parts = {as_text(call.name, call.args[0])};
  for (const Operand& arg : call.args.subspan(1)) parts.push_back(cast_to(TypeId::Text, arg.expr));
  return {call.node(TypeId::Text, std::move(parts))};
}

[[gnu::cold]] Operand bind_bit_length(const FunctionCall& call) {
  return {with_big_integer(Op::Multiply, call_named("strlen", {{as_text(call.name, call.args[0])}}),
                           8)};
}

constexpr auto kEditingList = std::to_array<ScalarFunction>({
    strict({kText, kBigInt}, kText,
           {.names = {"left"},
            .arity = {2},
            .kernel = left_part,
            .monotone_in = in_text_that_is_cut,
            .steps = itself}),
    strict({kText, kBigInt}, kText, {.names = {"right"}, .arity = {2}, .kernel = right_part}),
    strict({kText}, kBigInt,
           {.names = {"strpos instr position"},
            .arity = {2},
            .kernel = position_of,
            .range = any_length}),
    strict({kText}, kText, {.names = {"replace"}, .arity = {3}, .kernel = replace_all}),
    strict(
        {kText, kText, kBigInt}, kText,
        {.names = {"split_part"},
         .arity = {3},
         .kernel = [](const KernelArgs& in) { return map_valid<Text, Text, i64>(in, nth_part); }}),
    strict({kText, kBigInt}, kText,
           {.names = {"repeat"}, .arity = {2}, .kernel = repeat_text, .failure = too_long}),
    strict({kText, kInteger, kText}, kText,
           {.names = {"lpad"}, .arity = {3}, .kernel = pad<true>, .failure = too_long}),
    strict({kText, kInteger, kText}, kText,
           {.names = {"rpad"}, .arity = {3}, .kernel = pad<false>, .failure = too_long}),
    strict({kText}, kText, {.names = {"reverse"}, .kernel = reverse_text}),
    strict({kText}, kText, {.names = {"strip_accents"}, .kernel = without_accents}),
    strict({kText}, kText, {.names = {"translate"}, .arity = {3}, .kernel = translate}),
    strict({kText}, kInteger,
           {.names = {"ascii"}, .kernel = first_code_point<0>, .range = code_point_range}),
    strict({kText}, kInteger,
           {.names = {"unicode ord"}, .kernel = first_code_point<-1>, .range = code_point_range}),
    strict({kInteger}, kText,
           {.names = {"chr"},
            .kernel = character_of,
            .failure = [](const Expr&,
                          SpeltArgs x) { return "no character has the code point " + x[0]; }}),
    {.names = {"concat_ws"},
     .arity = {2, Arity::kAny},
     .bind = bind_join_texts,
     .kernel = join_texts,
     .nulls = Nulls::Handled,
     .fails = never},
    {.names = {"bit_length"}, .bind = bind_bit_length},
});

}  // namespace

constinit const Family kTextEditing = kEditingList;

}  // namespace sluice::scalar
