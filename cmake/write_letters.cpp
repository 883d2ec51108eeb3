// Usage: write_letters FOLDER
// Writes the parts of Unicode's tables that Sluice needs, as C++ initialisers.
#include <utf8proc.h>

#include <array>
#include <fstream>
#include <string>

namespace {

// Each character that has another case, with its lower and upper case.
void write_cases(std::ostream& out, utf8proc_int32_t character) {
  const utf8proc_int32_t lower = utf8proc_tolower(character);
  const utf8proc_int32_t upper = utf8proc_toupper(character);
  if (lower != character || upper != character)
    out << '{' << character << ", " << lower << ", " << upper << "},\n";
}

std::array<unsigned, 3> properties_of(utf8proc_int32_t character) {
  const utf8proc_property_t& own = *utf8proc_get_property(character);
  const bool is_mark = own.category >= UTF8PROC_CATEGORY_MN && own.category <= UTF8PROC_CATEGORY_ME;
#if UTF8PROC_VERSION_MAJOR > 2 || UTF8PROC_VERSION_MINOR >= 9
  const unsigned conjunct = own.indic_conjunct_break;
#else
  const unsigned conjunct = 0;
#endif
  return {own.boundclass, conjunct, is_mark ? 1U : 0U};
}

// Each character that combines in another way than the one before it.
void write_runs(std::ostream& out, utf8proc_int32_t character) {
  const std::array<unsigned, 3> own = properties_of(character);
  if (character == 0 || own != properties_of(character - 1))
    out << '{' << character << ", " << own[0] << ", " << own[1] << ", " << own[2] << "},\n";
}

// Each character that is another one once it has lost its marks.
void write_bare_letter(std::ostream& out, utf8proc_int32_t character) {
  constexpr auto kOptions = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STRIPMARK);
  std::array<utf8proc_int32_t, 32> parts{};
  const auto count =
      utf8proc_decompose_char(character, parts.data(), parts.size(), kOptions, nullptr);
  if (count == 1 && parts[0] != character) out << '{' << character << ", " << parts[0] << "},\n";
}

bool write(const std::string& path, void (*write_one)(std::ostream&, utf8proc_int32_t)) {
  std::ofstream out(path);
  for (utf8proc_int32_t character = 0; character <= 0x10ffff; ++character)
    write_one(out, character);
  return out.flush().good();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const std::string folder = arguments[1];
  const bool is_written = write(folder + "/letters.inc", write_cases) &&
                          write(folder + "/character_runs.inc", write_runs) &&
                          write(folder + "/bare_letters.inc", write_bare_letter);
  return is_written ? 0 : 1;
}
