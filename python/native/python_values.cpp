#include "python_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "types/infinite_time.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

constexpr i64 kMicrosInSecond = 1'000'000;
constexpr i64 kMicrosInDay = 86'400 * kMicrosInSecond;
// Python's dates are from the year 1 to 9999.
constexpr i64 kFirstPythonDay = -719'162;
constexpr i64 kLastPythonDay = 2'932'896;

nb::object owned(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

nb::object imported(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

template <typename T>
T item_at(const ArrowArray& array, i64 row) {
  T value;
  std::memcpy(&value,
              static_cast<const char*>(array.buffers[1]) + ((array.offset + row) * sizeof(T)),
              sizeof(T));
  return value;
}

bool is_set(const ArrowArray& array, int buffer, i64 row) {
  const i64 index = array.offset + row;
  return ((static_cast<const u8*>(array.buffers[buffer])[index / 8] >> (index % 8)) & 1) != 0;
}

// `make` sees only rows that have a value.
template <typename Make>
ValueMaker or_none(Make make) {
  return [make = std::move(make)](const ArrowArray& array, i64 row) mutable -> nb::object {
    const bool is_null =
        array.null_count != 0 && array.buffers[0] != nullptr && !is_set(array, 0, row);
    return is_null ? nb::none() : nb::object(make(array, row));
  };
}

template <typename T, typename Make>
ValueMaker of_items(Make make) {
  return or_none([make = std::move(make)](const ArrowArray& array, i64 row) mutable {
    return make(item_at<T>(array, row));
  });
}

// Empty unless the format is an integer's.
template <typename Make>
ValueMaker of_integers(std::string_view format, const Make& make) {
  switch (format.size() == 1 ? format[0] : '\0') {
    case 'c': return make(std::int8_t{});
    case 's': return make(std::int16_t{});
    case 'i': return make(i32{});
    case 'l': return make(i64{});
    case 'C': return make(u8{});
    case 'S': return make(u16{});
    case 'I': return make(u32{});
    case 'L': return make(u64{});
    default: return {};
  }
}

// Objects that were made lately, by a key. Repeats then cost neither time nor memory.
template <typename Key>
class RecentObjects {
 public:
  template <typename Make>
  nb::object find(const Key& key, Make make) {
    // A few rows would not repay the table.
    constexpr size_t kFewLookups = 128;
    constexpr int kSlotBits = 12;
    if (++lookups_ <= kFewLookups) return make();
    slots_.resize(size_t{1} << kSlotBits);
    const u64 hash = std::hash<Key>()(key) * 0x9e37'79b9'7f4a'7c15U;
    auto& [known, object] = slots_[hash >> (64 - kSlotBits)];
    if (!object.is_valid() || known != key) {
      object = make();
      known = key;
    }
    return object;
  }

 private:
  size_t lookups_ = 0;
  std::vector<std::pair<Key, nb::object>> slots_;
};

template <typename Offset>
std::string_view bytes_at(const ArrowArray& array, i64 row) {
  const auto begin = item_at<Offset>(array, row);
  return {static_cast<const char*>(array.buffers[2]) + begin,
          static_cast<size_t>(item_at<Offset>(array, row + 1) - begin)};
}

template <typename Offset>
ValueMaker of_texts() {
  return or_none([recent = RecentObjects<u64>()](const ArrowArray& array, i64 row) mutable {
    const std::string_view text = bytes_at<Offset>(array, row);
    const auto make = [text] {
      return owned(PyUnicode_FromStringAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
    };
    if (text.size() >= sizeof(u64)) return make();
    u64 key = text.size();
    for (const char letter : text) key = (key << 8) | static_cast<u8>(letter);
    return recent.find(key, make);
  });
}

nb::object bytes_object(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

template <typename Offset>
ValueMaker of_bytes() {
  return or_none(
      [](const ArrowArray& array, i64 row) { return bytes_object(bytes_at<Offset>(array, row)); });
}

ValueMaker of_fixed_bytes(i64 width) {
  return or_none([width](const ArrowArray& array, i64 row) {
    const char* const all = static_cast<const char*>(array.buffers[1]);
    return bytes_object({all + ((array.offset + row) * width), static_cast<size_t>(width)});
  });
}

ValueMaker of_uuids(ValueMaker stored) {
  return [stored = std::move(stored), type = imported("uuid", "UUID")](const ArrowArray& array,
                                                                       i64 row) -> nb::object {
    nb::object value = stored(array, row);
    if (value.is_none()) return value;
    return nb::isinstance<nb::bytes>(value) ? type(nb::none(), value) : type(value);
  };
}

nb::object wide_integer(i128 value) {
  if (value == static_cast<i64>(value)) return owned(PyLong_FromLongLong(static_cast<i64>(value)));
  return owned(PyLong_FromString(fmt::to_string(value).c_str(), nullptr, 10));
}

ValueMaker of_decimals(int scale) {
  return of_items<i128>([scale, type = imported("decimal", "Decimal")](i128 value) {
    return type(fmt::format("{}e{}", value, -scale).c_str());
  });
}

std::array<int, 3> year_month_day(i64 days) {
  if (days < kFirstPythonDay || days > kLastPythonDay) {
    fail(ErrorKind::Data, "Python has no date outside the years 1 to 9999; cast it to VARCHAR");
  }
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

std::array<i64, 4> clock_of(i64 micros) {
  const i64 seconds = micros / kMicrosInSecond;
  return {seconds / 3600, seconds / 60 % 60, seconds % 60, micros % kMicrosInSecond};
}

ValueMaker of_dates() {
  return of_items<i32>(
      [type = imported("datetime", "date"), recent = RecentObjects<i64>()](i64 days) mutable {
        return recent.find(days, [&] {
          if (is_infinite(days, TypeId::Date)) days = days < 0 ? kFirstPythonDay : kLastPythonDay;
          const auto [year, month, day] = year_month_day(days);
          return type(year, month, day);
        });
      });
}

// Python's times end at the microsecond, so nanoseconds are cut.
ValueMaker of_timestamps(bool in_nanos, bool has_zone) {
  const nb::object zone = has_zone ? imported("datetime", "timezone").attr("utc") : nb::none();
  return of_items<i64>([in_nanos, zone, type = imported("datetime", "datetime")](i64 value) {
    i64 micros = in_nanos ? floor_div(value, i64{1000}) : value;
    if (is_infinite(value, TypeId::Timestamp))
      micros =
          value < 0 ? kFirstPythonDay * kMicrosInDay : ((kLastPythonDay + 1) * kMicrosInDay) - 1;
    const i64 days = floor_div(micros, kMicrosInDay);
    const auto [year, month, day] = year_month_day(days);
    const auto [hour, minute, second, micro] = clock_of(micros - (days * kMicrosInDay));
    return type(year, month, day, hour, minute, second, micro, zone);
  });
}

ValueMaker of_times() {
  return of_items<i64>([type = imported("datetime", "time")](i64 micros) {
    if (micros >= kMicrosInDay)
      fail(ErrorKind::Data, "Python has no time 24:00:00; cast it to VARCHAR");
    const auto [hour, minute, second, micro] = clock_of(micros);
    return type(hour, minute, second, micro);
  });
}

ValueMaker of_durations() {
  return of_items<i64>([type = imported("datetime", "timedelta")](i64 micros) {
    return type(micros / kMicrosInDay, 0, micros % kMicrosInDay);
  });
}

// A timedelta has no months, so each is 30 days, as in DuckDB.
ValueMaker of_intervals() {
  struct Parts {
    i32 months;
    i32 days;
    i64 nanos;
  };
  return of_items<Parts>([type = imported("datetime", "timedelta")](Parts parts) {
    return type((i64{parts.months} * 30) + parts.days, 0, parts.nanos / 1000);
  });
}

Type child_type(Type type, size_t child) {
  return type.is_nested() && child < type.children().size() ? type.children()[child].type : Type();
}

template <typename Offset>
ValueMaker of_lists(ValueMaker element) {
  return or_none([element = std::move(element)](const ArrowArray& array, i64 row) {
    nb::list list;
    for (i64 at = item_at<Offset>(array, row); at < item_at<Offset>(array, row + 1); ++at)
      list.append(element(*array.children[0], at));
    return list;
  });
}

// Fields without names make a tuple.
ValueMaker of_structs(const ArrowSchema& field, Type type) {
  std::vector<std::pair<nb::object, ValueMaker>> members;
  for (size_t at = 0; std::cmp_less(at, field.n_children); ++at) {
    const ArrowSchema& child = *field.children[at];
    members.emplace_back(nb::str(child.name != nullptr ? child.name : ""),
                         value_maker(child, child_type(type, at)));
  }
  const bool is_unnamed = type.is_nested() && type.children().front().name.empty();
  return or_none([members, is_unnamed](const ArrowArray& array, i64 row) -> nb::object {
    nb::dict named;
    nb::list unnamed;
    for (size_t at = 0; const auto& [name, make] : members) {
      const nb::object value = make(*array.children[at++], array.offset + row);
      if (is_unnamed) {
        unnamed.append(value);
      } else {
        named[name] = value;
      }
    }
    return is_unnamed ? owned(PyList_AsTuple(unnamed.ptr())) : named;
  });
}

// A dict cannot have lists or dicts as keys, so such a map is a list of keys and one of values.
ValueMaker of_maps(const ArrowSchema& entry, Type type) {
  return or_none(
      [key = value_maker(*entry.children[0], child_type(type, 0)),
       value = value_maker(*entry.children[1], child_type(type, 1)),
       is_hashable = entry.children[0]->format[0] != '+'](const ArrowArray& array, i64 row) {
        const ArrowArray& entries = *array.children[0];
        nb::list keys;
        nb::list values;
        for (i64 at = item_at<i32>(array, row); at < item_at<i32>(array, row + 1); ++at) {
          keys.append(key(*entries.children[0], entries.offset + at));
          values.append(value(*entries.children[1], entries.offset + at));
        }
        nb::dict map;
        if (is_hashable) {
          for (size_t at = 0; at < keys.size(); ++at) map[keys[at]] = values[at];
        } else {
          map["key"] = keys;
          map["value"] = values;
        }
        return map;
      });
}

ValueMaker of_dictionary(const ArrowSchema& field, Type type) {
  return of_integers(field.format, [entry = value_maker(*field.dictionary, type)]<typename T>(T) {
    return or_none([entry](const ArrowArray& array, i64 row) {
      return entry(*array.dictionary, static_cast<i64>(item_at<T>(array, row)));
    });
  });
}

// Empty for a format that no result has.
ValueMaker maker_by_format(const ArrowSchema& field, Type type) {
  const std::string_view format = field.format;
  if (field.dictionary != nullptr) return of_dictionary(field, type);
  if (format == "n") return [](const ArrowArray&, i64) { return nb::none(); };
  if (format == "b")
    return or_none(
        [](const ArrowArray& array, i64 row) { return nb::bool_(is_set(array, 1, row)); });
  if (format == "f") return of_items<float>([](float x) { return owned(PyFloat_FromDouble(x)); });
  if (format == "g") return of_items<double>([](double x) { return owned(PyFloat_FromDouble(x)); });
  if (format == "u") return of_texts<i32>();
  if (format == "U") return of_texts<i64>();
  if (format == "z") return of_bytes<i32>();
  if (format == "Z") return of_bytes<i64>();
  if (format.starts_with("w:")) return of_fixed_bytes(std::stoi(field.format + 2));
  if (format.starts_with("d:") &&
      (std::ranges::count(format, ',') == 1 || format.ends_with(",128"))) {
    return type.id == TypeId::HugeInt ? of_items<i128>(wide_integer)
                                      : of_decimals(std::stoi(field.format + format.find(',') + 1));
  }
  if (format == "tdD") return of_dates();
  if (format.starts_with("tsu:") || format.starts_with("tsn:"))
    return of_timestamps(format[2] == 'n', !format.ends_with(':'));
  if (format == "ttu") return of_times();
  if (format == "tDu") return of_durations();
  if (format == "tin") return of_intervals();
  if (format == "+l") return of_lists<i32>(value_maker(*field.children[0], child_type(type, 0)));
  if (format == "+L") return of_lists<i64>(value_maker(*field.children[0], child_type(type, 0)));
  if (format == "+s") return of_structs(field, type);
  if (format == "+m") return of_maps(*field.children[0], type);
  return of_integers(format, []<typename T>(T) {
    return of_items<T>([](T value) { return wide_integer(value); });
  });
}

}  // namespace

ValueMaker value_maker(const ArrowSchema& field, Type type) {
  ValueMaker maker = maker_by_format(field, type);
  if (!maker) fail(ErrorKind::Unsupported, "Arrow's format '{}' has no Python value", field.format);
  return type.name() == "UUID" ? of_uuids(std::move(maker)) : maker;
}

}  // namespace sluice::python
