#include "io/textual/reading.h"

#include "base/error.h"
#include "io/textual/moments.h"
#include "io/textual/numbers.h"
#include "types/number_text.h"
#include "types/value_text.h"

namespace sluice::io::textual {
namespace {

bool read_temporal(const Reading& reading, std::string_view text, i64& value) {
  if (reading.format == nullptr) return read_moment(text, reading.order, reading.type.id, value);
  const std::optional<i64> micros = reading.format->read(text);
  return micros && from_micros(*micros, reading.type.id, value);
}

bool is_read_by(const Reading& reading, std::string_view text) {
  double real = 0;
  i128 integral = 0;
  return reading.type.is_real() ? reading.read(text, real) : reading.read(text, integral);
}

}  // namespace

bool Reading::read(std::string_view text, i64& value) const {
  if (!is_declared && type.id == TypeId::BigInt) return read_integer(text, decimal_mark, value);
  if (!is_declared && type.is_temporal()) return read_temporal(*this, text, value);
  i128 wide = 0;
  const bool is_read = type.id != TypeId::Null && read(text, wide);
  value = static_cast<i64>(wide);
  return is_read;
}

// What no inferred type spells is read as CAST reads it.
bool Reading::read(std::string_view text, i128& value) const {
  std::optional<i128> found;
  if (type.is_numeric()) {
    const std::string plain = plain_number(text, decimal_mark, has_thousands);
    if (!type.is_integer() || !is_rounded_by(plain, type)) found = parse_integral(plain, type);
  } else if (i64 moment = 0; type.is_temporal() && read_temporal(*this, text, moment)) {
    found = moment;
  } else if (!type.is_temporal() || (format == nullptr && moment_kind(text) == 0)) {
    found = parse_integral(text, type);
  }
  value = found.value_or(0);
  return found.has_value();
}

bool Reading::read(std::string_view text, double& value) const {
  if (!is_declared) return read_real(text, decimal_mark, value);
  const std::optional<double> found =
      parse_real(plain_number(text, decimal_mark, has_thousands), type);
  value = found.value_or(0);
  return found.has_value();
}

bool can_be(Type type, std::string_view text, const Spelling& spelling) {
  if (type.id == TypeId::Text || text.empty() || missing_kind(text) != 0) return true;
  Reading reading{
      .type = type, .decimal_mark = spelling.decimal_mark.value_or('.'), .is_declared = true};
  for (const DateOrder order : {DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd}) {
    reading.order = spelling.date_order.value_or(order);
    if (is_read_by(reading, text)) return true;
  }
  const auto& format = type.id == TypeId::Date ? spelling.date_format : spelling.timestamp_format;
  return type.is_temporal() && format && format->read(text);
}

void require_missing(std::string_view text, std::string_view column, const Reading& reading) {
  if (text.empty() || missing_kind(text) != 0) return;
  const bool is_unclear =
      reading.type.is_temporal()
          ? reading.format == nullptr && !reading.order && moment_kind(text) != 0
          : reading.decimal_mark == '\0' && number_kind(text) != 0;
  fail(ErrorKind::File, "column \"{}\": '{}' is no {}{}", column, text, reading.type.name(),
       !is_unclear                  ? "; ignore_errors = true leaves out such rows"
       : reading.type.is_temporal() ? " unless the option date_order says how to read it"
                                    : " unless the option decimal_separator says how to read it");
}

}  // namespace sluice::io::textual
