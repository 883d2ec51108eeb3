#pragma once

#include <initializer_list>
#include <string>

namespace sluice::gpu {

// A library loaded at run time, so that one binary runs with or without it. It is never unloaded.
class SharedLibrary {
 public:
  // Loads the file that the environment variable names if it is set, else the first of `names`
  // that loads. Throws `ErrorKind::Backend` if none does.
  SharedLibrary(std::string what, const char* variable, std::initializer_list<const char*> names);

  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
  };
  [[nodiscard]] Symbol operator[](const char* name) const;

 private:
  std::string what_;
  void* handle_ = nullptr;
};

// Declares a member for a function of `library`, with the name and type that its header gives it.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define SLUICE_IMPORT(function) decltype(&::function) function = library[#function]

}  // namespace sluice::gpu
