#include "io/csv/head.h"

#include <fmt/format.h>

#include <set>

#include "base/error.h"
#include "io/csv/dialect.h"
#include "io/csv/header.h"
#include "io/csv/quoting.h"
#include "io/csv/type_inference.h"
#include "io/textual/encoding.h"

namespace sluice::io::csv {
namespace {

using textual::next_line;

constexpr size_t kMostTitleLines = 40;

size_t past_blank_lines(std::string_view text, size_t at, std::optional<char> comment) {
  while (at < text.size()) {
    const size_t first = std::min(text.find_first_not_of(' ', at), text.size() - 1);
    if (text[at] != comment && text[first] != '\n' && text[first] != '\r') break;
    at = next_line(text, at);
  }
  return at;
}

// Whole lines, and enough of them for a sample.
textual::Excerpt first_lines(const textual::Source& source, size_t begin, const Options& options) {
  constexpr size_t kLines = 300;
  constexpr size_t kPlentyBytes = size_t{1} << 22;
  for (size_t bytes = size_t{1} << 16;; bytes *= 4) {
    textual::Excerpt excerpt = source.read(begin, bytes);
    if (excerpt.end() == source.size() || bytes > textual::kMostFieldBytes) return excerpt;
    excerpt.text = excerpt.text.substr(0, excerpt.text.find_last_of("\r\n", bytes - 2) + 1);
    size_t lines = 0;
    size_t at = past_blank_lines(excerpt.text, 0, options.comment);
    for (; at < excerpt.text.size() && lines < kLines; at = next_line(excerpt.text, at)) ++lines;
    const auto is_open = [&](std::string_view text) {
      return options.quote && std::ranges::count(text, *options.quote) % 2 == 1;
    };
    // The first row may hold a value of many lines.
    if (is_open(excerpt.text.substr(0, next_line(excerpt.text, 0))) && is_open(excerpt.text) &&
        bytes < kPlentyBytes)
      continue;
    if (lines == kLines || (bytes >= kPlentyBytes && lines > 1)) return excerpt;
  }
}

// A title, a note or a comment has at most its first cell filled.
bool holds_only_titles(const Document& table, size_t from, size_t width) {
  for (size_t at = from; at < table.begin; at = next_line(table.text, at)) {
    const std::vector<Cell> cells = cells_of_line(table.text, at, table.dialect);
    const bool is_remark = table.text.substr(at).starts_with("# ") && cells.size() != width;
    if (!is_remark && !is_bare(std::span(cells).subspan(1))) return false;
  }
  return true;
}

// It has none for the first column, which names the rows, and a dash for plain numbers.
bool has_units(const Sample& sample) {
  const auto lacks_first_cell = [](const Sample::Row& row) { return row.cells[0].text.empty(); };
  const std::span<const Sample::Row> rows = sample.rows();
  if (rows.size() < 4 || rows[1].cells.size() < 3 || !lacks_first_cell(rows[1]) ||
      std::ranges::any_of(rows.subspan(2), lacks_first_cell))
    return false;
  const auto is_unit = [](Kinds kinds) {
    return (kinds & ~textual::kOnlyText & ~textual::kDash) == 0;
  };
  return rows[1].filled() != 0 && std::ranges::all_of(rows[1].kinds, is_unit) &&
         std::ranges::any_of(sample.kinds_below(1), is_typed);
}

// Marks such as ** or n.d. stand for values that are withheld, and repeat as names do not.
bool has_distinct_words(const Sample::Row& row) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(row.cells, [&](const Cell& cell) {
    const bool has_word = std::ranges::any_of(cell.text, [](char byte) {
      return is_digit(byte) || to_lower(byte) >= 'a' || static_cast<u8>(byte) > 0x7f;
    });
    return cell.text.empty() || (has_word && seen.insert(cell.text).second);
  });
}

// Excel takes the delimiter from a first line such as `sep=;`.
std::optional<char> take_separator_line(std::string_view text, size_t& at) {
  constexpr std::string_view kStart = "sep=";
  const std::string_view line = text.substr(at, next_line(text, at) - at);
  if (!line.starts_with(kStart) || line.find_first_of("\r\n") != kStart.size() + 1)
    return std::nullopt;
  at += line.size();
  return line[kStart.size()];
}

class HeadReader {
 public:
  HeadReader(const textual::Source& source, Options& options)
      : source_(source),
        options_(options),
        excerpt_(first_lines(source, source.skip_lines(0, options.skip.value_or(0)), options)),
        document_{&options, excerpt_.text} {}

  Head read() && {
    const std::string_view text = excerpt_.text;
    size_t begin = excerpt_.begin == 0 ? textual::past_byte_order_mark(text) : 0;
    if (excerpt_.begin == 0) delimiter_ = take_separator_line(text, begin);
    if (options_.delimiter || delimiter_ == options_.quote) delimiter_ = options_.delimiter;
    document_.begin = past_blank_lines(text, begin, options_.comment);
    if (document_.begin == text.size()) fail(ErrorKind::File, "it has no rows, not even a header");
    const textual::Excerpt tail =
        source_.read(source_.size() - std::min<size_t>(source_.size(), 2), 2);
    if (excerpt_.begin == 0 && !delimiter_ && is_exact_form(text, tail.text)) trust_exact_form();
    // UTF-16 has NUL bytes from its start, and would be taken for some other fault.
    const size_t start = std::min<size_t>(text.size(), 64);
    if (!options_.is_exact && !options_.ignores_errors && text.find('\0') < start)
      raise(textual::find_invalid_byte(text, 0, start, "read_csv").value());

    document_.dialect = detect_dialect(text.substr(document_.begin), options_, delimiter_);
    if (!options_.skip && options_.header != false) pass_titles();
    return read_first_rows();
  }

 private:
  [[noreturn]] void raise(textual::Fault fault) const {
    fault.offset += excerpt_.begin;
    textual::raise(source_, fault);
  }
  [[nodiscard]] u64 lines_above(size_t offset) const {
    return source_.line_of(excerpt_.begin + offset) - 1;
  }

  void trust_exact_form() {
    options_.is_exact = true;
    options_.skip = 0;
    options_.header = options_.header.value_or(true);
    options_.skip_footer = options_.skip_footer.value_or(0);
    options_.skip_empty_rows = options_.skip_empty_rows.value_or(false);
    delimiter_ = ',';
  }

  [[noreturn]] void raise_lower_header(size_t offset, bool can_be_read) const {
    raise({offset, fmt::format("this looks like a header or a row of units, but it is not the "
                               "first row; use read_csv with skip = {} to start the table here{}",
                               lines_above(offset),
                               can_be_read ? ", or header = true to read it as it stands" : "")});
  }

  // For lines above the table that are not as wide as it is.
  void pass_uneven_lines(bool is_one_field) {
    const bool expects_ragged_rows = options_.pads_with_nulls || options_.ignores_errors;
    std::optional<size_t> table_of_text;
    Document lower = document_;
    for (size_t line = 0; line < kMostTitleLines; ++line) {
      lower.begin = past_blank_lines(lower.text, next_line(lower.text, lower.begin), std::nullopt);
      if (lower.begin == lower.text.size()) break;
      lower.dialect = detect_dialect(lower.text.substr(lower.begin), options_, delimiter_);
      const Sample sample(lower);
      if (sample.rows().empty() || sample.rows()[0].cells.size() < 2) continue;
      const bool is_titled =
          holds_only_titles(lower, document_.begin, sample.rows()[0].cells.size());
      if (sample.is_even() && heads_of(sample, 0).has_only_names()) {
        if (!is_titled && expects_ragged_rows) return;
        if (!is_titled) raise_lower_header(lower.begin, false);
        if (options_.pads_with_nulls) {
          raise({document_.begin,
                 fmt::format("this may be a title or a short row; use read_csv with skip = {} to "
                             "leave it out, or skip = {} to pad it",
                             lines_above(lower.begin), lines_above(document_.begin))});
        }
        document_ = lower;
        return;
      }
      if (is_titled && !table_of_text && is_one_field) table_of_text = lower.begin;
    }
    if (!table_of_text || expects_ragged_rows) return;
    raise({*table_of_text, fmt::format("this row has more fields than those above; if they are "
                                       "titles, use read_csv with skip = {}, and if each line is "
                                       "one value, with delim = '\\t'",
                                       lines_above(*table_of_text))});
  }

  // A spreadsheet pads its title to the table's width, and then it looks like a header with one
  // name. It is a title if it is a phrase, or takes more than a line.
  void pass_padded_lines(const Sample& sample) {
    const std::span<const Sample::Row> rows = sample.rows();
    if (has_units(sample)) raise_lower_header(rows[1].offset, true);
    for (size_t row = 1; row < std::min(rows.size(), kMostTitleLines); ++row) {
      const Heads heads = heads_of(sample, row);
      if (!heads.has_only_names() || rows[row].cells.size() < 2) continue;
      Document lower = document_;
      lower.begin = rows[row].offset;
      if (rows[row].filled() > 1 &&
          holds_only_titles(lower, document_.begin, rows[row].cells.size())) {
        const bool is_proven = next_line(lower.text, document_.begin) != lower.begin ||
                               rows[0].cells[0].text.find(' ') != std::string_view::npos;
        if (!is_proven) raise_lower_header(lower.begin, true);
        document_ = lower;
        return;
      }
      // One word among numbers is a value like any other, which makes its column text.
      const bool has_most_below = rows.size() - row > std::max<size_t>(row + 1, 2);
      if (has_most_below && heads.names > 1 && has_distinct_words(rows[row]))
        raise_lower_header(lower.begin, true);
      return;
    }
  }

  void pass_titles() {
    const Sample sample(document_);
    if (sample.rows().empty()) return pass_uneven_lines(false);
    if (!sample.is_even()) return pass_uneven_lines(sample.rows()[0].cells.size() == 1);
    if (!options_.header) pass_padded_lines(sample);
  }

  // Rows may be wider than the header: all by a last delimiter, or some with `null_padding`.
  [[nodiscard]] size_t width_of(const Sample& sample, size_t first_width) const {
    const auto rest = sample.rows().subspan(std::min<size_t>(1, sample.rows().size()));
    const auto has_spare_delimiter = [](const Sample::Row& row) {
      return is_bare({&row.cells.back(), 1});
    };
    const auto has_one_more = [first_width](const Sample::Row& row) {
      return row.cells.size() == first_width + 1;
    };
    size_t width = first_width;
    if (rest.size() > 1 && std::ranges::all_of(rest, has_one_more) && !options_.pads_with_nulls) {
      if (!std::ranges::all_of(rest, has_spare_delimiter)) {
        raise({document_.begin,
               fmt::format("this has one field fewer than the rows below; use read_csv with skip = "
                           "{}, header = false to read them without it",
                           lines_above(rest[0].offset))});
      }
      ++width;
    }
    for (const Sample::Row& row : rest)
      width = std::max(width, options_.pads_with_nulls ? row.cells.size() : 0);
    return width;
  }

  Head read_first_rows() {
    std::vector<Cell> cells;
    size_t end = 0;
    if (const auto fault = read_first_row(document_, cells, end)) raise(*fault);
    document_.width = cells.size();
    Sample sample(document_);
    document_.width = width_of(sample, cells.size());
    sample.pad(document_.width);
    const HeaderVerdict verdict = judge_first_row(sample, options_);
    if (!verdict.doubt.empty()) {
      raise({document_.begin, fmt::format("the first row may be a header or not, since {}; use "
                                          "read_csv with header = false or header = true",
                                          verdict.doubt)});
    }
    // An excerpt may end between the two bytes of a CRLF.
    const size_t first_row = verdict.is_header ? source_.skip_lines(excerpt_.begin + end - 1, 1)
                                               : excerpt_.begin + document_.begin;
    Head head{document_.over({}), first_row, {}, std::vector<std::string>(document_.width)};
    for (size_t column = 0; verdict.is_header && column < cells.size(); ++column) {
      const std::string name = unescape(cells[column], document_.dialect);
      head.names[column] = options_.is_exact ? name : textual::trim(name);
      head.header.emplace_back(cells[column].text);
    }
    if (!options_.is_exact && options_.spelling.has_missing_words && !options_.all_varchar)
      head.quoting = sample.quoting();
    return head;
  }

  const textual::Source& source_;
  Options& options_;
  textual::Excerpt excerpt_;
  Document document_;
  std::optional<char> delimiter_;
};

}  // namespace

Head read_head(const textual::Source& source, Options& options) {
  return HeadReader(source, options).read();
}

}  // namespace sluice::io::csv
