// Usage: write_letters FILE
// Writes each character that has another case, with its lower and upper case, as C++ initialisers.
#include <utf8proc.h>

#include <fstream>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  std::ofstream out(arguments[1]);
  for (utf8proc_int32_t character = 0; character <= 0x10ffff; ++character) {
    const utf8proc_int32_t lower = utf8proc_tolower(character);
    const utf8proc_int32_t upper = utf8proc_toupper(character);
    if (lower != character || upper != character)
      out << '{' << character << ", " << lower << ", " << upper << "},\n";
  }
  return out.flush() ? 0 : 1;
}
