#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "io/write/text_formats.h"
#include "text/utf8.h"
#include "types/value_text.h"

namespace sluice::io {
namespace {

constexpr u64 kMostRows = 40;
// A wider cell is cut short, unless it ends its line and so pushes nothing aside.
constexpr size_t kWidest = 60;

// Text that is safe to print, and the terminal columns it takes.
struct Cell {
  std::string text;
  size_t width = 0;
};

using Line = std::vector<Cell>;

// Nothing for a character that is shown as itself. The others could move the cursor, recolour
// the terminal or reverse the line.
std::string escape_for(i32 point) {
  if (point == '\n') return "\\n";
  if (point == '\r') return "\\r";
  if (point == '\t') return "\\t";
  if (point < 0) return "\\ufffd";
  const bool reorders =
      (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
  if (reorders) return fmt::format("\\u{:04x}", point);
  const bool is_control = point < 0x20 || (point >= 0x7f && point <= 0x9f);
  return is_control ? fmt::format("\\x{:02x}", point) : "";
}

Cell make_cell(std::string_view text, bool ends_line = true) {
  Cell cell;
  while (!text.empty()) {
    if (!ends_line && cell.width >= kWidest) return {cell.text + "…", cell.width + 1};
    const auto [point, bytes] = text::first_code_point(text);
    const std::string escape = escape_for(point);
    cell.text += escape.empty() ? text.substr(0, bytes) : escape;
    cell.width += escape.empty() ? text::terminal_columns(point) : escape.size();
    text.remove_prefix(bytes);
  }
  return cell;
}

// Adds rows [first, end) of the result.
void add_rows(std::vector<Line>& lines, const Rows& rows, u64 first, u64 end) {
  u64 start = 0;
  for (const Batch& batch : rows.batches) {
    for (u64 row = std::max(first, start); row < std::min(end, start + batch.rows); ++row) {
      Line& line = lines.emplace_back();
      for (const Vector& values : batch.columns) {
        const bool last = &values == &batch.columns.back();
        line.push_back(make_cell(to_text(values, static_cast<size_t>(row - start)), last));
      }
    }
    start += batch.rows;
  }
}

// `rows` are those that are shown, of `count` in all.
std::vector<Line> lines_of(const Rows& rows, u64 count) {
  std::vector<Line> lines(2);
  for (const Field& field : rows.schema) {
    lines[0].push_back(make_cell(field.name));
    lines[1].push_back(make_cell(field.type.name()));
  }
  if (count <= kMostRows) {
    add_rows(lines, rows, 0, count);
  } else {
    add_rows(lines, rows, 0, kMostRows / 2);
    lines.emplace_back(rows.schema.size(), make_cell("…"));
    add_rows(lines, rows, kMostRows / 2, kMostRows);
  }
  return lines;
}

Line rule_of(std::span<const size_t> widths) {
  Line rule;
  for (const size_t width : widths) {
    Cell& cell = rule.emplace_back(Cell{.width = width});
    for (size_t at = 0; at < width; ++at) cell.text += "─";
  }
  return rule;
}

void print(const Line& line, const Schema& schema, std::span<const size_t> widths,
           std::ostream& out) {
  for (size_t column = 0; column < line.size(); ++column) {
    const std::string padding(widths[column] - std::min(widths[column], line[column].width), ' ');
    if (column != 0) out << "  ";
    if (schema[column].type.is_numeric()) {
      out << padding << line[column].text;
    } else {
      out << line[column].text << (column + 1 < line.size() ? padding : "");
    }
  }
  out << '\n';
}

}  // namespace

void write_table(const RowSource& source, std::ostream& out) {
  RowEnds ends(source.first->schema, kMostRows / 2);
  for (RowsPtr some = source.first; some; some = source.next()) ends.add(*some);
  const Rows rows = ends.rows();
  const u64 count = ends.count();
  std::vector<Line> lines = lines_of(rows, count);
  std::vector<size_t> widths(rows.schema.size());
  for (const Line& line : lines) {
    for (size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], line[column].width);
    }
  }
  if (!widths.empty()) widths.back() = std::min(widths.back(), kWidest);
  lines.insert(lines.begin() + 2, rule_of(widths));
  for (const Line& line : lines) print(line, rows.schema, widths, out);
  out << '(' << count << (count == 1 ? " row" : " rows");
  if (count > kMostRows) out << ", " << kMostRows << " shown";
  out << ")\n";
}

}  // namespace sluice::io
