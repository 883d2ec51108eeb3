#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace sluice::gpu {

// A library loaded at run time, so that one binary runs with or without it. It is never unloaded.
class SharedLibrary {
 public:
  // Those that the environment variable lists, with colons between, if it is set. Else `names`.
  [[nodiscard]] static std::vector<std::string> files(const char* variable,
                                                      std::initializer_list<const char*> names);

  // Each loads the first of the files that loads, and throws `ErrorKind::Backend` if none does.
  SharedLibrary(std::string what, const char* variable, std::initializer_list<const char*> names)
      : SharedLibrary(std::move(what), variable, files(variable, names)) {}
  SharedLibrary(std::string what, const char* variable, const std::vector<std::string>& candidates);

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
