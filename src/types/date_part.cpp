#include "types/date_part.h"

#include <array>

#include "base/word_list.h"

namespace sluice {
namespace {

struct PartNames {
  DatePart part;
  WordList names;
};

constexpr std::array kParts = {
    PartNames{DatePart::Year, {"year years yr yrs y"}},
    PartNames{DatePart::Month, {"month months mon mons"}},
    PartNames{DatePart::Day, {"day days d dayofmonth"}},
    PartNames{DatePart::Hour, {"hour hours hr hrs h"}},
    PartNames{DatePart::Minute, {"minute minutes min mins m"}},
    PartNames{DatePart::Second, {"second seconds sec secs s"}},
    PartNames{DatePart::Week, {"week weeks w weekofyear"}},
    PartNames{DatePart::Quarter, {"quarter quarters"}},
    PartNames{DatePart::DayOfWeek, {"dow dayofweek weekday"}},
    PartNames{DatePart::IsoDayOfWeek, {"isodow"}},
    PartNames{DatePart::DayOfYear, {"doy dayofyear"}},
    PartNames{DatePart::IsoYear, {"isoyear"}},
    PartNames{DatePart::Decade, {"decade decades dec decs"}},
    PartNames{DatePart::Century, {"century centuries cent c"}},
    PartNames{DatePart::Millennium, {"millennium millennia millenniums millenium mil mils"}},
    PartNames{DatePart::Millisecond, {"millisecond milliseconds ms msec msecs msecond mseconds"}},
    PartNames{DatePart::Microsecond, {"microsecond microseconds us usec usecs usecond useconds"}},
};

}  // namespace

std::optional<DatePart> date_part_named(std::string_view name) {
  for (const auto& [part, names] : kParts) {
    if (names.contains(name)) return part;
  }
  return std::nullopt;
}

std::vector<std::string_view> date_part_names() {
  std::vector<std::string_view> all;
  for (const auto& [part, names] : kParts) names.append_to(all);
  return all;
}

}  // namespace sluice
