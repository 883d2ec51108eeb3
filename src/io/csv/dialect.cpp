#include "io/csv/dialect.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "io/textual/source.h"

namespace sluice::io::csv {
namespace {

constexpr size_t kSampleRows = 256;

// How well a delimiter splits the first rows into a table.
struct Fit {
  size_t first_width = 0;
  size_t usual_width = 0;
  size_t usual_rows = 0;  // Those of the usual width.
  size_t rows = 0;

  // A title above the table has no delimiter. Reading each line as one value would be a silent
  // misreading.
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

char detect_delimiter(std::string_view rows, Dialect dialect) {
  char best = ',';
  std::optional<Fit> best_fit;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    dialect.delimiter = delimiter;
    const Fit fit = measure_fit(rows, dialect);
    if (!fit.plausible() || (best_fit && fit.rank() <= best_fit->rank())) continue;
    if (delimiter == ',' && best_fit && best_fit->usual_rows == best_fit->rows &&
        commas_lie_within_numbers(rows.substr(0, textual::next_line(rows, 0)))) {
      continue;
    }
    best = delimiter;
    best_fit = fit;
  }
  return best;
}

// As in `a, b, c`. Numbers that are padded to a width do not count, so the first row must agree.
bool is_spaced(std::string_view rows, const Dialect& dialect) {
  Scanner scanner(rows, 0, dialect);
  std::vector<Cell> cells;
  size_t spaces = 0;
  for (size_t row = 0; row < kSampleRows && scanner.next(cells) == Scan::Row; ++row) {
    for (const Cell& cell : std::span(cells).subspan(1)) {
      if (cell.quoted || cell.text.empty()) continue;
      if (cell.text.front() != ' ') return false;
      ++spaces;
    }
    if (spaces == 0) return false;
  }
  return spaces > 1;
}

}  // namespace

Dialect detect_dialect(std::string_view rows, const Options& options,
                       std::optional<char> delimiter) {
  Dialect dialect{',', options.quote, options.escape, options.comment};
  dialect.delimiter = delimiter ? *delimiter : detect_delimiter(rows, dialect);
  dialect.is_spaced = is_spaced(rows, dialect);
  return dialect;
}

}  // namespace sluice::io::csv
