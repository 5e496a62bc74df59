#include "canon/serve.h"

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "mlir/IR/DialectRegistry.h"
#include "proto/transport/local_server.h"
#include "proto/transport/user_dirs.h"
#include "server/server_main.h"
#include "support/process.h"

namespace canon::internal {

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
    std::cerr << "canond: error: " << name_file.string()
              << " is missing; copy the whole folder that the build made\n";
    std::exit(1);
  }
  std::exit(ServerMain(
      argc, argv,
      {.register_dialects =
           [&registry](mlir::DialectRegistry& own) { registry.appendTo(own); },
       .function_local_dialects = function_local_dialects}));
}

}  // namespace canon::internal
