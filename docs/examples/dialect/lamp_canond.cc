// A canond of one's own, with the lamp dialect built in.

#include "lamp.h"
#include "server/server_main.h"

int main(int argc, char** argv) {
  lamp::RegisterPasses();
  return canon::ServerMain(argc, argv,
                           {.register_dialects = lamp::RegisterDialect});
}
