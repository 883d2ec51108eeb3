#include "io/csv/detect.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"

namespace sluice::io::csv {
namespace {

constexpr size_t kSampleRows = 256;

// How well a delimiter splits the first rows into a table.
struct Fit {
  size_t first_width = 0;
  size_t usual_width = 0;
  size_t usual_rows = 0;  // Those of the usual width.
  size_t rows = 0;

  // A title above the table has no delimiter. Choosing the table's makes that an error, where
  // reading each line as one value would be a silent misreading.
  [[nodiscard]] bool plausible() const {
    return first_width > 1 || (usual_width > 1 && 2 * usual_rows > rows);
  }
  [[nodiscard]] auto rank() const {
    return std::tuple(first_width > 1, first_width == usual_width ? usual_rows : 0, usual_width);
  }
};

Fit measure_fit(std::string_view rows, const Dialect& dialect) {
  Fit fit;
  std::map<size_t, size_t> rows_of_width;
  Scanner scanner(rows, 0, dialect);
  for (std::vector<Cell> cells; fit.rows < kSampleRows && scanner.next(cells) == Scan::Row;) {
    const bool comment = fit.rows != 0 && cells.size() == 1 && cells[0].text.starts_with('#');
    if (comment || is_blank(cells)) continue;
    if (fit.rows++ == 0) fit.first_width = cells.size();
    if (++rows_of_width[cells.size()] > fit.usual_rows) {
      fit.usual_width = cells.size();
      ++fit.usual_rows;
    }
  }
  return fit;
}

// As in `1,5;2,5`, where commas split every row evenly but are decimal marks.
bool commas_lie_within_numbers(std::string_view line) {
  const auto digit_at = [line](size_t at) {
    return at < line.size() && line[at] >= '0' && line[at] <= '9';
  };
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == ',' && !(digit_at(at - 1) && digit_at(at + 1))) return false;
  }
  return true;
}

}  // namespace

size_t find_first_row(std::string_view text, const Options& options) {
  if (text.starts_with("\x1f\x8b") || text.starts_with("\x28\xb5\x2f\xfd")) {
    fail(ErrorKind::Unsupported, "compressed files are not supported");
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.substr(0, 2).find('\0') != std::string_view::npos) {
    fail(ErrorKind::Unsupported, "the text is UTF-16; save it as UTF-8");
  }
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  size_t at = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (u64 line = 0; line < options.skip && at < text.size(); ++line) at = next_line(text, at);
  at = text.find_first_not_of("\r\n", at);
  if (at == std::string_view::npos) fail(ErrorKind::File, "it has no rows, not even a header");
  return at;
}

Dialect detect_dialect(std::string_view rows, const Options& options) {
  Dialect best{options.delimiter.value_or(','), options.quote, options.escape};
  if (options.delimiter) return best;
  std::optional<Fit> best_fit;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const Dialect dialect{delimiter, options.quote, options.escape};
    const Fit fit = measure_fit(rows, dialect);
    if (!fit.plausible() || (best_fit && fit.rank() <= best_fit->rank())) continue;
    if (delimiter == ',' && best_fit && best_fit->usual_rows == best_fit->rows &&
        commas_lie_within_numbers(rows.substr(0, next_line(rows, 0)))) {
      continue;
    }
    best = dialect;
    best_fit = fit;
  }
  return best;
}

bool is_header(std::span<const Kinds> first, std::span<const Kinds> below) {
  bool holds_a_value = false;
  for (size_t column = 0; column < first.size(); ++column) {
    const bool text_below = (below[column] & kWords) != 0;
    if (first[column] == kWords && below[column] != 0 && !text_below) return true;
    holds_a_value |= first[column] != 0 && first[column] != kWords && !text_below;
  }
  if (holds_a_value) return false;
  // A spreadsheet pads a title to the table's width, and the true header then makes every column
  // text.
  const auto unnamed = static_cast<size_t>(std::ranges::count(first, 0));
  if (unnamed > 1 && 2 * unnamed > first.size() &&
      std::ranges::all_of(below, [](Kinds kinds) { return (kinds & kWords) != 0; })) {
    fail(ErrorKind::File,
         "the first row is mostly empty, like a title; use read_csv with skip to pass over it, or "
         "with header to keep it");
  }
  return true;
}

}  // namespace sluice::io::csv
