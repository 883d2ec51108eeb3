// The part of libedit's `histedit.h` that the shell uses. It is declared here, and loaded at run
// time, so that every build has line editing wherever the library is.
#pragma once

#include <cstdio>

#include "gpu/shared_library.h"

namespace sluice::cli::libedit {

struct Editor;
struct History;

struct Line {
  const char* begin;
  const char* cursor;
  const char* end;
};

struct Event {
  int number;
  const char* text;
};

// For `el_set`.
inline constexpr int kPrompt = 0;
inline constexpr int kKeyMap = 2;
inline constexpr int kBind = 4;
inline constexpr int kAddFunction = 9;
inline constexpr int kHistory = 10;
inline constexpr int kCharacterReader = 13;
inline constexpr int kPrepareTerminal = 16;
inline constexpr int kRedraw = 20;

// For `history`.
inline constexpr int kSetSize = 1;
inline constexpr int kEnter = 10;
inline constexpr int kLoad = 17;
inline constexpr int kSave = 18;
inline constexpr int kSetUnique = 20;

// What a key's function returns.
enum class Outcome : unsigned char { Unchanged = 0, Changed = 4, Refused = 6 };

// Throws if the library is absent.
struct Api {
  gpu::SharedLibrary library{
      "libedit", "SLUICE_LIBEDIT_LIBRARY", {"libedit.so.0", "libedit.so.2", "libedit.0.dylib"}};

  Editor* (*el_init)(const char* program, FILE* in, FILE* out, FILE* errors) = library["el_init"];
  void (*el_end)(Editor*) = library["el_end"];
  int (*el_set)(Editor*, int setting, ...) = library["el_set"];
  const char* (*el_gets)(Editor*, int* count) = library["el_gets"];
  const Line* (*el_line)(Editor*) = library["el_line"];
  void (*el_push)(Editor*, const char* keys) = library["el_push"];
  int (*el_insertstr)(Editor*, const char* text) = library["el_insertstr"];
  void (*el_deletestr)(Editor*, int characters) = library["el_deletestr"];
  void (*el_resize)(Editor*) = library["el_resize"];
  History* (*history_init)() = library["history_init"];
  void (*history_end)(History*) = library["history_end"];
  int (*history)(History*, Event*, int request, ...) = library["history"];
};

}  // namespace sluice::cli::libedit
