// Puts a function of ours in the place of one of MLIR's or LLVM's.

#ifndef CANON_CORE_HOOKS_DEFINE_HOOK_H_
#define CANON_CORE_HOOKS_DEFINE_HOOK_H_

#include <dlfcn.h>

// Defines `Name` in the place of the linker's `symbol`, and Mlir<Name>(), which
// returns MLIR's own definition. A method's object is its first parameter.
// hooks.cmake reads the symbols from the sources in this folder.
#ifdef CANON_WRAP_HOOKS
#define CANON_HOOK(Name, symbol, Result, ...)                       \
  Result Name(__VA_ARGS__) asm("__wrap_" symbol);                   \
  Result Real##Name(__VA_ARGS__) asm("__real_" symbol);             \
  [[maybe_unused]] static auto Mlir##Name() { return &Real##Name; } \
  Result Name(__VA_ARGS__)
#else
#define CANON_HOOK(Name, symbol, Result, ...)                          \
  [[gnu::visibility("default")]] Result Name(__VA_ARGS__) asm(symbol); \
  [[maybe_unused]] static auto Mlir##Name() {                          \
    static void* const next = dlsym(RTLD_NEXT, symbol);                \
    return reinterpret_cast<decltype(&(Name))>(next);                  \
  }                                                                    \
  Result Name(__VA_ARGS__)
#endif

#endif  // CANON_CORE_HOOKS_DEFINE_HOOK_H_
