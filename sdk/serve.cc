#include "canon/serve.h"

#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"
#include "proto/transport/local_server.h"
#include "proto/transport/user_dirs.h"
#include "server/server_main.h"
#include "support/process.h"

namespace canon::internal {
namespace {

[[noreturn]] void Fail(const std::string& message) {
  std::cerr << "canond: error: " << message << "\n";
  std::exit(1);
}

// Otherwise the engine would give wrong answers. See gcc_trait_names.cc.
bool SeesMlirTraits() {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  return mlir::OperationName(mlir::ModuleOp::getOperationName(), &context)
      .hasTrait<mlir::OpTrait::IsIsolatedFromAbove>();
}

}  // namespace

void ServeCompiler(int& argc, char**& argv,
                   const mlir::DialectRegistry& registry,
                   const std::vector<std::string>& function_local_dialects) {
  // The rest of the caller's main() is the real tool, whatever it does.
  if (argc >= 2 && std::string_view(argv[1]) == kRunToolFlag) {
    argv[1] = argv[0];
    ++argv;
    --argc;
    return;
  }
  // Without its name, it would take the stock server's socket and store.
  const std::filesystem::path name_file =
      OwnProgram().replace_filename(kCompilerNameFile);
  if (std::error_code ignored; !std::filesystem::exists(name_file, ignored)) {
    Fail(name_file.string() +
         " is missing; copy the whole folder that the build made");
  }
  if (!SeesMlirTraits()) {
    Fail(
        "this server cannot see the traits of MLIR's ops; build it with the "
        "C++ compiler that built MLIR");
  }
  std::exit(ServerMain(
      argc, argv,
      {.register_dialects =
           [&registry](mlir::DialectRegistry& own) { registry.appendTo(own); },
       .function_local_dialects = function_local_dialects}));
}

}  // namespace canon::internal
