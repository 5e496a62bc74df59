// A canond that knows the faulty dialect.

#include "core/testing/faulty_dialect.h"
#include "server/server_main.h"

int main(int argc, char** argv) {
  return canon::ServerMain(argc, argv,
                           {.register_dialects = canon::RegisterFaultyDialect});
}
