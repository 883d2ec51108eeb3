#include "types/field_format.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "text/characters.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice {
namespace {

using FormatField = FieldFormat::Field;

constexpr size_t kWidestField = 1'000'000;

class FieldParser {
 public:
  explicit FieldParser(std::string_view& rest) : rest_(rest) {}

  // Each reads what follows a % or a {, and says whether it was well formed.
  bool percent(FormatField& field) {
    const std::string_view start = rest_;
    if (const std::optional<size_t> place = number(); place.value_or(0) > 0 && take("$") != 0) {
      field.argument = *place - 1;
    } else {
      rest_ = start;
    }
    field.align = '>';
    while (const char flag = take("-+ #0,_'")) {
      if ((flag == '-' && field.align == '=') || (flag == '0' && field.align == '<')) return false;
      if (flag == '-' || flag == '0') field.align = flag == '-' ? '<' : '=';
      if (flag == '+' || (flag == ' ' && field.sign == 0)) field.sign = flag;
      if (flag == '#') field.is_alternate = true;
      if (flag == ',' || flag == '_' || flag == '\'') field.separator = flag;
    }
    field.width = number().value_or(0);
    if (!precision(field)) return false;
    while (take("hlLjzt") != 0) continue;
    field.letter = take("diuxXobcsfFeEgG");
    if (field.letter == 'i' || field.letter == 'u') field.letter = 'd';
    return field.letter != 0;
  }

  bool braces(FormatField& field) {
    field.argument = number().value_or(field.argument);
    if (take(":") == 0 || rest_.empty()) return take("}") != 0;
    size_t bytes = 0;
    text::next_character(rest_, bytes);
    if (rest_[0] != '}' && rest_.substr(bytes, 1).find_first_of("<>^") == 0) {
      field.fill = rest_.substr(0, bytes);
      rest_.remove_prefix(bytes);
    }
    field.align = take("<>^");
    field.sign = take("+ ");
    if (field.sign == 0) take("-");
    field.separator = take(",_'");
    field.is_alternate = take("#") != 0;
    if (take("0") != 0 && std::exchange(field.align, '=') != 0) return false;
    field.width = number().value_or(0);
    if (field.separator == 0) field.separator = take(",_'");
    if (!precision(field)) return false;
    field.letter = take("dxXobcsfFeEgG");
    return take("}") != 0;
  }

 private:
  bool precision(FormatField& field) {
    if (take(".") == 0) return true;
    field.precision = number();
    return field.precision.has_value();
  }

  // The next byte if it is one of these, or else 0.
  char take(std::string_view choices) {
    if (rest_.empty() || choices.find(rest_[0]) == std::string_view::npos) return 0;
    const char taken = rest_[0];
    rest_.remove_prefix(1);
    return taken;
  }

  std::optional<size_t> number() {
    std::optional<size_t> value;
    while (const char digit = take("0123456789"))
      value =
          std::min((value.value_or(0) * 10) + static_cast<size_t>(digit - '0'), kWidestField + 1);
    return value;
  }

  std::string_view& rest_;
};

// What DuckDB writes for the other combinations is not what C or Python would.
bool has_usual_flags(const FormatField& field, Type type) {
  const char letter = to_lower(field.letter);
  if (type.is_real()) {
    const bool has_digits = letter == 'g' ? field.precision != 0U : letter != 0 || !field.precision;
    return has_digits && !field.is_alternate &&
           (field.separator == 0 || letter == 'f' || letter == 0);
  }
  if (type.id == TypeId::Boolean && field.precision) return false;
  return field.separator == 0 || letter == 0 || letter == 'd';
}

std::string fault_in_field(const FormatField& field, std::span<const Type> types) {
  if (field.argument >= types.size())
    return fmt::format("it needs more than the {} values that follow it", types.size());
  if (std::max(field.width, field.precision.value_or(0)) > kWidestField)
    return fmt::format("a width or a precision may be {} at most", kWidestField);
  const Type type = types[field.argument];
  if (!has_usual_flags(field, type))
    return fmt::format("a field has flags or a precision that are not supported for a {}",
                       type.name());
  std::string_view letters = type.is_real() ? "fFeEgG" : "dxXobc";
  if (type.id == TypeId::Text) letters = "s";
  if (type.id == TypeId::Boolean) letters = "sdxXob";
  if (field.letter == 0 || letters.find(field.letter) != std::string_view::npos) return "";
  return fmt::format("'{}' cannot write a {}; cast the value, or use one of '{}'", field.letter,
                     type.name(), letters);
}

// These two append a number without its sign.
void append_whole(std::string& out, u128 value, const FormatField& field) {
  const size_t start = out.size();
  const auto to = std::back_inserter(out);
  switch (field.letter) {
    case 'x': fmt::format_to(to, "{:x}", value); break;
    case 'X': fmt::format_to(to, "{:X}", value); break;
    case 'o': fmt::format_to(to, "{:o}", value); break;
    case 'b': fmt::format_to(to, "{:b}", value); break;
    default:
      if (value >> 64 == 0) {
        out += fmt::format_int(static_cast<u64>(value)).c_str();
      } else {
        fmt::format_to(to, "{}", value);
      }
  }
  const size_t digits = out.size() - start;
  if (field.precision > digits) out.insert(start, *field.precision - digits, '0');
}

void append_fraction(std::string& out, double value, const FormatField& field) {
  const size_t start = out.size();
  const auto to = std::back_inserter(out);
  const size_t precision = field.precision.value_or(6);
  switch (to_lower(field.letter)) {
    case 'f': fmt::format_to(to, "{:.{}f}", value, precision); break;
    case 'e': fmt::format_to(to, "{:.{}e}", value, precision); break;
    case 'g': fmt::format_to(to, "{:.{}g}", value, precision); break;
    default: append_text(out, Vector::of_real(TypeId::Double, value), 0);
  }
  if (field.letter == to_lower(field.letter)) return;
  for (char& byte : std::span(out).subspan(start))
    byte = byte >= 'a' ? static_cast<char>(byte - 'a' + 'A') : byte;
}

void separate_thousands(std::string& out, size_t start, char separator) {
  size_t end = std::min(out.find_first_not_of("0123456789", start), out.size());
  for (; end > start + 3; end -= 3) out.insert(end - 3, 1, separator);
}

// Returns where its digits start.
size_t append_number(std::string& out, const Vector& values, size_t row, const FormatField& field,
                     bool as_in_c) {
  const auto append_sign = [&](bool is_negative) {
    if (is_negative || field.sign != 0) out += is_negative ? '-' : field.sign;
  };
  size_t digits = 0;
  const bool is_decimal = values.type().is_real() || field.letter == 0 || field.letter == 'd';
  if (values.type().is_real()) {
    const double value = values.values<double>()[row];
    append_sign(std::signbit(value) && !std::isnan(value));
    digits = out.size();
    append_fraction(out, std::abs(value), field);
  } else {
    const i128 value = values.integer(row);
    // C has no sign in other bases.
    const bool is_bits = as_in_c && !is_decimal;
    const u128 bits = values.type().storage() == Storage::Wide ? static_cast<u128>(value)
                                                               : static_cast<u64>(value);
    append_sign(value < 0 && !is_bits);
    if (field.is_alternate && !is_decimal && (value != 0 || (!as_in_c && field.letter != 'o'))) {
      out += '0';
      if (field.letter != 'o') out += field.letter;
    }
    digits = out.size();
    append_whole(out, is_bits ? bits : magnitude(value), field);
  }
  if (field.separator != 0 && is_decimal) separate_thousands(out, digits, field.separator);
  return digits;
}

// The value starts at `start`. Only a number has `digits`.
void pad_field(std::string& out, size_t start, std::optional<size_t> digits,
               const FormatField& field) {
  if (field.width == 0) return;
  const size_t length = text::count_characters(std::string_view(out).substr(start));
  if (length >= field.width) return;
  const size_t missing = field.width - length;
  // Zeros do not go before inf or nan.
  if (field.align == '=' && digits && to_lower(out[*digits]) != 'i' &&
      to_lower(out[*digits]) != 'n') {
    out.insert(*digits, missing, '0');
    return;
  }
  size_t before = field.align == '<' || (field.align == 0 && !digits) ? 0 : missing;
  if (field.align == '^') before = missing / 2;
  std::string filler;
  for (size_t count = 0; count < missing; ++count) filler += field.fill;
  out.insert(start, filler, 0, before * field.fill.size());
  out.append(filler, before * field.fill.size());
}

}  // namespace

FieldFormat::FieldFormat(std::string_view pattern, Style style, std::span<const Type> types)
    : style_(style) {
  while (!pattern.empty() && fault_.empty()) {
    const char byte = pattern[0];
    pattern.remove_prefix(1);
    const bool is_special = style == Style::Percent ? byte == '%' : byte == '{' || byte == '}';
    if (!is_special || pattern.starts_with(byte)) {
      after_ += byte;
      pattern.remove_prefix(is_special ? 1 : 0);
      continue;
    }
    Field field{std::exchange(after_, {}), fields_.size()};
    FieldParser parser(pattern);
    const bool is_sound = byte == '%' ? parser.percent(field) : byte == '{' && parser.braces(field);
    fault_ = is_sound
                 ? fault_in_field(field, types)
                 : fmt::format("a field is malformed or not supported; {0}{0} writes a {0}", byte);
    fields_.push_back(std::move(field));
  }
}

bool FieldFormat::write(std::span<const Vector* const> values, size_t row, std::string& out) const {
  if (!fault_.empty()) return false;
  for (const Field& field : fields_) {
    const Vector& own = *values[field.argument];
    const size_t at = own.size() == 1 ? 0 : row;
    const size_t start = (out += field.before).size();
    std::optional<size_t> digits;
    if (own.type().id == TypeId::Text) {
      const std::string_view whole = own.values<std::string_view>()[at];
      const size_t kept = field.precision.value_or(whole.size());
      out +=
          whole.substr(0, whole.size() - text::without_first(whole, static_cast<i64>(kept)).size());
    } else if (own.type().id == TypeId::Boolean && (field.letter == 0 || field.letter == 's')) {
      append_text(out, own, at);
    } else if (field.letter == 'c') {
      if (own.integer(at) < 0 || own.integer(at) > INT8_MAX) return false;
      out += static_cast<char>(own.integer(at));
    } else {
      digits = append_number(out, own, at, field, style_ == Style::Percent);
    }
    pad_field(out, start, digits, field);
  }
  out += after_;
  return true;
}

}  // namespace sluice
