// Lets a server that GCC compiles use an MLIR that Clang compiled.
//
// MLIR identifies a trait by the name that the compiler gives its type, and the
// two spell that differently. Without this, our engine would find no trait on
// MLIR's ops. objects.cmake has the linker send the server's calls here.

#include <string>

#include "llvm/ADT/StringRef.h"
#include "mlir/Support/TypeID.h"

#define CANON_REGISTER_TYPE_ID                                              \
  "_ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9" \
  "StringRefE"

namespace canon {

mlir::TypeID RegisterInMlir(llvm::StringRef name) asm(
    "__real_" CANON_REGISTER_TYPE_ID);
mlir::TypeID RegisterAsClangWould(llvm::StringRef name) asm(
    "__wrap_" CANON_REGISTER_TYPE_ID);

// GCC's Trait<mlir::TypeID::get<Trait>()::Empty> is Clang's Trait<Empty>.
mlir::TypeID RegisterAsClangWould(llvm::StringRef name) {
  const size_t argument = name.find("<mlir::TypeID::get");
  if (argument == llvm::StringRef::npos || !name.ends_with("::Empty>"))
    return RegisterInMlir(name);
  // MLIR keeps a reference to the name.
  return RegisterInMlir(
      *new std::string(name.take_front(argument).str() + "<Empty>"));
}

}  // namespace canon
