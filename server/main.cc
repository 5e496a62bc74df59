#include "server/server_main.h"

// tools/bazel/system_libs.bzl generates this from MLIR's archives.
void RegisterMlirTestPasses();

int main(int argc, char** argv) {
  RegisterMlirTestPasses();
  return canon::ServerMain(argc, argv);
}
