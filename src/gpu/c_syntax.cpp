#include "gpu/c_syntax.h"

#include <fmt/format.h>

namespace sluice::gpu {
namespace {

constexpr auto kNone = std::string_view::npos;

// "name: type" as C declares it.
std::string declarator(std::string_view typed_name) {
  constexpr std::string_view kArray = "array<";
  const size_t colon = typed_name.find(": ");
  const std::string_view name = typed_name.substr(0, colon);
  std::string_view type = typed_name.substr(colon + 2);
  if (!type.starts_with(kArray)) return fmt::format("{} {}", type, name);
  type = type.substr(kArray.size(), type.size() - kArray.size() - 1);
  const size_t comma = type.find(", ");
  return fmt::format("{} {}[{}]", type.substr(0, comma), name, type.substr(comma + 2));
}

// From "name(a: T, b: U) -> R {...".
std::string function(std::string_view line) {
  constexpr std::string_view kArrow = ") -> ";
  const size_t open = line.find('(');
  const size_t close = line.find(kArrow);
  const size_t body = line.find(" {", close);
  std::string parameters;
  for (std::string_view rest = line.substr(open + 1, close - open - 1); !rest.empty();) {
    const size_t comma = rest.find(", ");
    parameters += declarator(rest.substr(0, comma)) + (comma == kNone ? "" : ", ");
    rest = comma == kNone ? "" : rest.substr(comma + 2);
  }
  const size_t result = close + kArrow.size();
  return fmt::format("FUNCTION {} {}({}){}", line.substr(result, body - result),
                     line.substr(0, open), parameters, line.substr(body));
}

// A line holds at most one declaration.
std::string convert(std::string_view line) {
  if (line.starts_with("fn ")) return function(line.substr(3));
  const size_t keyword = std::min(line.find("let "), line.find("var "));
  if (keyword == kNone || line.find("//") < keyword) return std::string(line);
  const size_t name = keyword + 4;
  const size_t end = std::min(line.find(" =", name), line.find(';', name));
  return fmt::format("{}{}{}{}", line.substr(0, keyword), line[keyword] == 'l' ? "const " : "",
                     declarator(line.substr(name, end - name)), line.substr(end));
}

}  // namespace

const std::string_view kCPrimitives = R"(
FUNCTION u32 held_after(u32 before, u32 x) { return before == 0u ? x : before; }
FUNCTION u32 low(w64 x) { return u32(x); }
FUNCTION u32 high(w64 x) { return u32(x >> 32); }
FUNCTION w64 add64(w64 a, w64 b) { return a + b; }
FUNCTION w64 sub64(w64 a, w64 b) { return a - b; }
FUNCTION w64 mul64(w64 a, w64 b) { return a * b; }
FUNCTION w64 xor64(w64 a, w64 b) { return a ^ b; }
FUNCTION w64 shl64(w64 a, u32 bits) { return a << bits; }
FUNCTION w64 shr64(w64 a, u32 bits) { return a >> bits; }
FUNCTION bool equal64(w64 a, w64 b) { return a == b; }
FUNCTION bool below64(w64 a, w64 b) { return a < b; }
)";

std::string to_c_syntax(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t end = text.find('\n');
    out += convert(text.substr(0, end)) + '\n';
    text = end == kNone ? "" : text.substr(end + 1);
  }
  return out;
}

std::string_view elementary_for(const KernelSource& source) {
  return source.body.find("elementary_") == kNone ? "" : kElementaryText;
}

std::string c_parameters(const KernelSource& source) {
  std::string text = "typedef struct {";
  for (size_t i = 0; i < source.parameter_count; ++i) text += fmt::format(" u32 v{};", i);
  return text + " } Parameters;\n";
}

}  // namespace sluice::gpu
