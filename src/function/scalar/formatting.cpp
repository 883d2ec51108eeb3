// Functions that write values as text in some notation.
#include <charconv>

#include "function/scalar/rows.h"
#include "text/digests.h"
#include "text/utf8.h"
#include "types/field_format.h"
#include "types/text_cursor.h"

namespace sluice::scalar {
namespace {

template <FieldFormat::Style kStyle>
Vector write_fields(const KernelArgs& in) {
  std::vector<Type> types;
  for (const Vector* const arg : in.args.subspan(1)) types.push_back(arg->type());
  Vector result = in.strict_result();
  const Reader<Text> patterns(in[0]);
  std::optional<FieldFormat> format;
  Text pattern;
  std::string draft;
  fill_rows(result, [&](size_t row) {
    if (!result.valid(row)) return Text();
    if (!format || (in[0].size() > 1 && pattern != patterns[row]))
      format.emplace(pattern = patterns[row], kStyle, types);
    draft.clear();
    if (format->write(in.args.subspan(1), row, draft)) return result.store(draft);
    result.set_state(row, State::Error);
    return Text();
  });
  return result;
}

template <FieldFormat::Style kStyle>
[[gnu::cold]] std::string format_failure(const Expr& expr, SpeltArgs args) {
  std::vector<Type> types;
  for (const ExprPtr& arg : std::span(expr.args).subspan(1)) types.push_back(arg->type);
  const std::string fault = FieldFormat(args[0], kStyle, types).fault();
  return fmt::format("cannot use the format '{}': {}", args[0],
                     fault.empty() ? "a character must be ASCII; chr writes the others" : fault);
}

[[gnu::cold]] Operand bind_format(const FunctionCall& call) {
  std::vector<ExprPtr> args = {as_text(call.name, call.args[0])};
  for (const Operand& arg : call.args.subspan(1)) {
    const Type type = arg.type();
    const bool stays = type.is_integer() || type.id == TypeId::Boolean;
    args.push_back(stays ? arg.expr : cast_to(type.is_numeric() ? kDouble : kText, arg.expr));
  }
  return {call.node(kText, std::move(args))};
}

template <FieldFormat::Style kStyle>
constexpr ScalarFunction formatter(Text name) {
  return {.names = {name},
          .arity = {1, Arity::kAny},
          .bind = bind_format,
          .kernel = write_fields<kStyle>,
          .nulls = Nulls::Strict,
          .failure = format_failure<kStyle>};
}

constexpr Text kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

template <int kBits>
void append_bits(Draft& out, u128 value, int digits) {
  while (digits-- > 0)
    out += kDigits[static_cast<size_t>(value >> (digits * kBits)) % (1 << kBits)];
}

// Of a text's bytes, or of an integer in two's complement.
template <int kBits>
Vector write_bits(const KernelArgs& in) {
  if (in[0].type().id == kText) {
    return write_valid<Text>(in, [](Draft& out, Text value) {
      for (const char byte : value) append_bits<kBits>(out, static_cast<u8>(byte), 8 / kBits);
    });
  }
  return with_integer_storage(in[0].type(), [&]<typename T>(T) {
    return write_valid<T>(in, [](Draft& out, T value) {
      const u128 bits =
          sizeof(T) == sizeof(u64) ? static_cast<u64>(value) : static_cast<u128>(value);
      append_bits<kBits>(out, bits, std::max(ceil_div(bits_in(bits), kBits), 1));
    });
  });
}

[[gnu::cold]] Operand bind_bits(const FunctionCall& call) {
  const Operand& value = call.args[0];
  return {call.node(kText, {value.type().is_integer() ? value.expr : as_text(call.name, value)})};
}

bool append_in_base(Draft& out, i64 value, i64 base, i64 least_digits) {
  constexpr i64 kMostLeastDigits = 64;
  if (value < 0 || base < 2 || base > std::ssize(kDigits) || least_digits < 0 ||
      least_digits > kMostLeastDigits)
    return false;
  do {
    out += kDigits[static_cast<size_t>(value % base)];
    value /= base;
  } while (value != 0 || std::ssize(out) < least_digits);
  std::ranges::reverse(out);
  return true;
}

Vector write_in_base(const KernelArgs& in) {
  if (in.args.size() == 3) return write_valid<i64, i64, i64>(in, append_in_base);
  return write_valid<i64, i64>(
      in, [](Draft& out, i64 value, i64 base) { return append_in_base(out, value, base, 0); });
}

// One decimal place, which is cut and not rounded.
template <u64 kStep>
Vector write_size(const KernelArgs& in) {
  return write_valid<i64>(in, [](Draft& out, i64 bytes) {
    constexpr Text kPrefixes = kStep == 1000 ? "kMGTP" : "KMGTP";
    auto whole = static_cast<u64>(magnitude(bytes));
    u64 rest = 0;
    size_t steps = 0;
    for (; whole >= kStep && steps < kPrefixes.size(); ++steps, whole /= kStep)
      rest = whole % kStep;
    if (bytes < 0) out += '-';
    out += fmt::format_int(whole).c_str();
    if (steps == 0) {
      out += whole == 1 ? " byte" : " bytes";
    } else {
      out += {'.', kDigits[rest * 10 / kStep], ' ', kPrefixes[steps - 1]};
      out += kStep == 1000 ? "B" : "iB";
    }
  });
}

Vector encode_url(const KernelArgs& in) {
  return write_valid<Text>(in, [](Draft& out, Text value) {
    for (const char byte : value) {
      const char lower = to_lower(byte);
      if (is_digit(byte) || (lower >= 'a' && lower <= 'z') || byte == '-' || byte == '.' ||
          byte == '_' || byte == '~') {
        out += byte;
      } else {
        append_bits<4>(out += '%', static_cast<u8>(byte), 2);
      }
    }
  });
}

Vector decode_url(const KernelArgs& in) {
  return write_valid<Text>(in, [](Draft& out, Text value) {
    const size_t given = value.size();
    for (size_t at = 0; (at = value.find('%')) != Text::npos && at + 2 < value.size();) {
      const char* const end = value.data() + at + 3;
      u8 byte = 0;
      const bool is_escape = std::from_chars(end - 2, end, byte, 16).ptr == end;
      out.append(value.substr(0, at)) += is_escape ? static_cast<char>(byte) : '%';
      value.remove_prefix(at + (is_escape ? 3 : 1));
    }
    out += value;
    return out.size() == given || !text::find_invalid_utf8(out);
  });
}

template <auto kDigest>
Vector write_digest(const KernelArgs& in) {
  return write_valid<Text>(in, [](Draft& out, Text value) {
    constexpr Text kLowerDigits = "0123456789abcdef";
    const auto bytes = kDigest(value);
    out.resize(2 * bytes.size());
    for (char* next = out.data(); const u8 byte : bytes) {
      *next++ = kLowerDigits[byte / 16];
      *next++ = kLowerDigits[byte % 16];
    }
  });
}

constexpr auto kFormattingList = std::to_array<ScalarFunction>({
    formatter<FieldFormat::Style::Percent>("printf"),
    formatter<FieldFormat::Style::Braces>("format"),
    strict({}, kText, {.names = {"hex to_hex"}, .bind = bind_bits, .kernel = write_bits<4>}),
    strict({}, kText, {.names = {"bin to_binary"}, .bind = bind_bits, .kernel = write_bits<1>}),
    strict({kBigInt, kInteger}, kText,
           {.names = {"to_base"},
            .arity = {2, 3},
            .kernel = write_in_base,
            .failure =
                [](const Expr&, SpeltArgs) {
                  return std::string(
                      "to_base takes a number that is not negative, a base from 2 to 36 and a "
                      "length from 0 to 64");
                }}),
    strict({kBigInt}, kText,
           {.names = {"format_bytes formatreadablesize"}, .kernel = write_size<1024>}),
    strict({kBigInt}, kText, {.names = {"formatreadabledecimalsize"}, .kernel = write_size<1000>}),
    strict({kText}, kText, {.names = {"md5"}, .kernel = write_digest<text::md5>}),
    strict({kText}, kText, {.names = {"sha1"}, .kernel = write_digest<text::sha1>}),
    strict({kText}, kText, {.names = {"sha256"}, .kernel = write_digest<text::sha256>}),
    strict({kText}, kText, {.names = {"url_encode"}, .kernel = encode_url}),
    strict({kText}, kText,
           {.names = {"url_decode"},
            .kernel = decode_url,
            .failure = [](const Expr&,
                          SpeltArgs x) { return "the escapes in '" + x[0] + "' are not UTF-8"; }}),
});

}  // namespace

constinit const Family kFormatting = kFormattingList;

}  // namespace sluice::scalar
