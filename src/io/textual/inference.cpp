#include "io/textual/inference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/textual/moments.h"

namespace sluice::io::textual {
namespace {

constexpr Kinds kMarks = kPointMark | kCommaMark;
constexpr Kinds kNoOrder = kNotDmy | kNotMdy | kNotYmd;

// Why a column has no one reading, and the options that would each give it one.
struct Doubt {
  std::string_view cause;
  std::vector<std::string> options;
};

struct Verdict {
  Reading reading;
  std::optional<Doubt> doubt;
};

// For a column in which no value shows the decimal mark for sure.
std::optional<Doubt> doubt_about_marks(Kinds kinds) {
  const bool is_suspect = (kinds & kAmongDecimalCommas) != 0;
  const bool may_be_list = (kinds & kNoList) == 0;
  const std::string commas = "decimal_separator = ','";
  if ((kinds & kLikeList) != 0) return Doubt{"may be a number or a list", {commas}};
  if ((kinds & kCommaGroups) != 0) {
    if (may_be_list) return Doubt{"may be a number or a list", {"thousands = ','"}};
  } else if ((kinds & kCommaInDoubt) != 0) {
    if (may_be_list || is_suspect || (kinds & kPointInDoubt) != 0)
      return Doubt{"may have a thousands separator or a decimal comma",
                   {"thousands = ','", commas}};
  } else if ((kinds & kPointInDoubt) != 0 && is_suspect) {
    return Doubt{"may have a decimal point or a thousands separator",
                 {"decimal_separator = '.'", commas}};
  }
  return std::nullopt;
}

Verdict infer_numbers(Kinds kinds, const Spelling& spelling) {
  Kinds shown = kinds & kMarks;
  if (spelling.decimal_mark) shown |= spelling.decimal_mark == '.' ? kPointMark : kCommaMark;
  const Kinds marks = shown | ((kinds & kLikeList) != 0 ? kCommaMark : 0) |
                      ((kinds & kCommaGroups) != 0 ? kPointMark : 0);
  if (marks == kMarks) {
    if (spelling.decimal_mark) return {{TypeId::Text}};
    return {.doubt = Doubt{"and other numbers differ in their decimal mark"}};
  }
  if (auto doubt = shown == 0 ? doubt_about_marks(kinds) : std::nullopt)
    return {.doubt = std::move(doubt)};
  const char mark = marks == kCommaMark ? ',' : '.';
  // One file's mark says nothing of a value in a file of other habits.
  const Kinds foreign = mark == ',' ? kAmongDecimalPoints : kAmongDecimalCommas | kCommaInDoubt;
  if (shown != 0 && !spelling.decimal_mark && (kinds & foreign) == foreign)
    return {.doubt = Doubt{"and other numbers may differ in their decimal mark",
                           {fmt::format("decimal_separator = '{}'", mark)}}};
  if ((kinds & kLongFraction) != 0 && has_one_scale(kinds))
    return {{Type::decimal(kMostDigits, scale_in(kinds))}};
  if ((kinds & (kReal | kNonFinite | (mark == '.' ? kPointInDoubt : kCommaInDoubt))) != 0)
    return {{(kinds & kLongInteger) != 0 ? TypeId::Text : TypeId::Double, mark}};
  if ((kinds & kLikePhone) != 0 && spelling.has_thousands != true) return {{TypeId::Text}};
  return {{TypeId::BigInt, mark}};
}

std::vector<DateOrder> orders_left_by(Kinds kinds) {
  std::vector<DateOrder> orders = {DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd};
  std::erase_if(orders, [kinds](DateOrder order) { return (kinds & kind_against(order)) != 0; });
  return orders;
}

Kinds kinds_against_others(DateOrder order) { return kNoOrder & ~kind_against(order); }

// The orders that options rule out. A format tells the order of years with four digits alone.
Kinds told_orders(Kinds kinds, const Spelling& spelling) {
  const bool is_short = (kinds & kShortYear) != 0;
  if (spelling.date_order && (is_short || spelling.date_order != DateOrder::Ymd))
    return kinds_against_others(*spelling.date_order);
  Kinds against = 0;
  for (const auto* const format : {&spelling.date_format, &spelling.timestamp_format}) {
    const std::optional<bool> is_day_first = *format ? (*format)->is_day_first() : std::nullopt;
    if (is_day_first && !is_short) against |= *is_day_first ? kNotMdy : kNotDmy;
  }
  return against == (kNotDmy | kNotMdy) ? 0 : against;
}

Kinds orders_of_alike(const Evidence& own, std::span<const InspectedColumn> columns) {
  Kinds against = 0;
  for (const InspectedColumn& other : columns) {
    if (is_within(other.evidence.kinds, kMoments) &&
        own.layout.has_dates_like(other.evidence.layout))
      against |= other.evidence.kinds & kNoOrder;
  }
  return against == kNoOrder ? 0 : against;
}

Doubt doubt_about_order(Kinds kinds, bool is_told) {
  static constexpr std::array kNames = {"dmy", "mdy", "ymd"};
  Doubt doubt{"may have the day or the month first"};
  if ((kinds & kShortYear) != 0) doubt.cause = "does not show which number is the year";
  for (const DateOrder order : orders_left_by(kinds))
    doubt.options.push_back(fmt::format("date_order = '{}'", kNames[static_cast<size_t>(order)]));
  if (is_told) doubt.cause = "or a later date is not in the order that the options give";
  if (doubt.options.empty()) doubt.cause = "and other dates differ on whether the day is first";
  return doubt;
}

OriginPtr origin_of_moments(const Evidence& evidence, DateOrder order) {
  DateLayout layout = evidence.layout;
  using Usual = std::pair<Kinds, std::string_view>;
  for (const auto& [kind, format] : {Usual{kIsoDate, "%Y-%m-%d"}, Usual{kIsoT, "%Y-%m-%dT%H:%M:%S"},
                                     Usual{kIsoSpace, "%Y-%m-%d %H:%M:%S"}}) {
    DateLayout usual;
    if ((evidence.kinds & kind) != 0) usual.append(format);
    layout.merge(usual);
  }
  return std::make_shared<ColumnOrigin>(
      ColumnOrigin{.format = layout.format(order), .is_iso = (evidence.kinds & kLocalDate) == 0});
}

Verdict infer_moments(const Evidence& evidence, std::span<const InspectedColumn> columns,
                      const Spelling& spelling) {
  const Kinds kinds = evidence.kinds;
  const bool is_zoned = (kinds & kZoned) != 0;
  const bool has_nanos = (kinds & kNanos) != 0 && !is_zoned;
  if ((is_zoned && (kinds & (kDate | kTimestamp)) != 0) || (has_nanos && (kinds & kFarYear) != 0))
    return {{TypeId::Text}};
  const Kinds told = told_orders(kinds, spelling);
  Kinds against = (kinds & kNoOrder) | told;
  if (told == 0 && (kinds & kDotted) != 0) against |= kNotMdy;
  const auto is_open = [&] {
    return (kinds & kOrderMatters) != 0 && orders_left_by(against).size() > 1;
  };
  if (is_open()) against |= orders_of_alike(evidence, columns);
  if (against == kNoOrder || is_open() || ((kinds & kShortYear) != 0 && told == 0))
    return {.doubt = doubt_about_order(kinds, told != 0)};
  const DateOrder order = orders_left_by(against).front();
  const TypeId type = is_zoned                    ? TypeId::TimestampTz
                      : has_nanos                 ? TypeId::TimestampNs
                      : (kinds & kTimestamp) != 0 ? TypeId::Timestamp
                                                  : TypeId::Date;
  return {{.type = type, .order = order, .origin = origin_of_moments(evidence, order)}};
}

Verdict infer_column(const Evidence& evidence, std::span<const InspectedColumn> columns,
                     const Spelling& spelling) {
  const Kinds kinds = evidence.kinds;
  if (is_within(kinds, 0)) return {{TypeId::Null}};
  if (spelling.date_format && (kinds & kOtherDate) == 0)
    return {{.type = TypeId::Date, .format = &*spelling.date_format}};
  if (spelling.timestamp_format && (kinds & kOtherTimestamp) == 0) {
    const TimeFormat& format = *spelling.timestamp_format;
    return {
        {.type = format.has_offset() ? TypeId::TimestampTz : TypeId::Timestamp, .format = &format}};
  }
  if (is_within(kinds, kBoolean)) return {{TypeId::Boolean}};
  if (is_within(kinds, kNonFinite)) return {{TypeId::Text}};
  if (is_within(kinds, kNumbers)) return infer_numbers(kinds, spelling);
  if (is_within(kinds, kMoments)) return infer_moments(evidence, columns, spelling);
  return {{TypeId::Text}};
}

// The values of the type's own family still show how they are spelled.
Reading declared_reading(const InspectedColumn& column, std::span<const InspectedColumn> columns,
                         const Spelling& spelling) {
  const Type type = *column.declared;
  if (type.id == TypeId::Text) return {type};
  Evidence evidence = column.evidence;
  const Kinds family = type.is_temporal() ? kMoments & ~kZoned & ~kFarYear : kNumbers;
  evidence.kinds &= family | kOtherDate | kOtherTimestamp | kHabits;
  const Verdict found = infer_column(evidence, columns, spelling);
  Reading reading{.type = type,
                  .decimal_mark = spelling.decimal_mark.value_or(
                      found.doubt ? '\0' : found.reading.decimal_mark),
                  .has_thousands = !found.doubt,
                  .order = found.reading.order,
                  .is_declared = true};
  const auto& format = type.id == TypeId::Date ? spelling.date_format : spelling.timestamp_format;
  if (format && type.is_temporal()) reading.format = &*format;
  return reading;
}

// Values of several shapes stay JSON, as do those that are always null or lie very deep. A doubtful
// one stays text.
Reading nested_reading(const Nesting& nesting, const Spelling& spelling, int levels) {
  const int shapes = int{nesting.has_scalars} + int{nesting.has_arrays} + int{nesting.has_objects};
  if (shapes != 1 || levels == kMostTypeLevels / 2) return {TypeId::Json};
  if (nesting.has_scalars) {
    const auto [reading, doubt] = infer_column(nesting.evidence, {}, spelling);
    return doubt || reading.type.id == TypeId::Null ? Reading{TypeId::Text} : reading;
  }
  Reading reading;
  std::vector<TypeChild> fields;
  for (const Nesting& field : nesting.fields)
    fields.push_back(
        {field.name,
         reading.children.emplace_back(nested_reading(field, spelling, levels + 1)).type});
  if (!fields.empty()) {
    reading.type = Type::structure(fields);
    return reading;
  }
  const Type item =
      reading.children
          .emplace_back(nesting.element.empty()
                            ? Reading{TypeId::Json}
                            : nested_reading(nesting.element[0], spelling, levels + 1))
          .type;
  reading.type = nesting.has_arrays ? Type::list(item) : Type::map(TypeId::Text, item);
  return reading;
}

std::string explain(const Doubt& doubt, const InspectedColumn& column, std::string_view function) {
  std::string literal;
  for (const char letter : column.name) literal.append(letter == '\'' ? 2 : 1, letter);
  return fmt::format(
      "column \"{}\" is doubtful: '{}' {}; use {} with {}{}types = {{'{}': 'VARCHAR'}} for text",
      column.name, column.evidence.example, doubt.cause, function, fmt::join(doubt.options, " or "),
      doubt.options.empty() ? "" : ", or with ", literal);
}

}  // namespace

std::vector<Reading> infer(std::span<const InspectedColumn> columns, const Spelling& spelling,
                           std::string_view function) {
  std::vector<Reading> readings;
  readings.reserve(columns.size());
  for (const InspectedColumn& column : columns) {
    if (column.declared) {
      readings.push_back(declared_reading(column, columns, spelling));
      continue;
    }
    if (column.nesting.has_arrays || column.nesting.has_objects) {
      readings.push_back(nested_reading(column.nesting, spelling, 0));
      continue;
    }
    const auto [reading, doubt] = infer_column(column.evidence, columns, spelling);
    readings.push_back(!doubt ? reading
                              : Reading{.type = TypeId::Text,
                                        .origin = std::make_shared<ColumnOrigin>(
                                            ColumnOrigin{explain(*doubt, column, function)})});
  }
  return readings;
}

}  // namespace sluice::io::textual
