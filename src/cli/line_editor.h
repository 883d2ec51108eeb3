#pragma once

#include <clocale>
#include <memory>
#include <string>

#include "cli/libedit.h"
#include "cli/stored_history.h"
#include "storage/catalog.h"

namespace sluice::cli {

enum class Input : std::uint8_t { Text, Interrupted, End };

// Edits whole statements on the terminal, however many lines they have. One may exist at a time.
class LineEditor {
 public:
  // Whether standard input and standard error are a terminal that can move its cursor.
  [[nodiscard]] static bool suits_terminal();

  // Throws if libedit is absent. Tab completes the catalogue's names.
  explicit LineEditor(const Catalog& catalog);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // Returns once Enter finds no statement open, or a signal's handler has broken the read.
  Input read(std::string& text);

 private:
  using Outcome = libedit::Outcome;

  // libedit drops whatever the locale cannot decode, and SQL is UTF-8 in any locale.
  class Utf8Locale {
   public:
    Utf8Locale();
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale();

   private:
    locale_t own_{};
    locale_t previous_{};
  };

  template <Outcome (LineEditor::*Action)()>
  void bind(const char* name, std::initializer_list<const char*> keys);
  void bind_keys();
  int read_character(wchar_t& character);

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] size_t cursor() const;
  Outcome press(const char* key);
  Outcome insert(const char* text);
  Outcome enter();
  Outcome break_line();
  Outcome up();
  Outcome down();
  Outcome complete();

  const Catalog& catalog_;
  libedit::Api api_;
  Utf8Locale locale_;
  StoredHistory history_;
  libedit::Editor* editor_;
};

}  // namespace sluice::cli
