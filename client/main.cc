// canon is the command line client of canond.

#include <string>
#include <vector>

#include "client/cli/command_line.h"
#include "support/mutexes.h"
#include "support/process.h"

int main(int argc, char** argv) {
  canon::UseFastMutexes();
  canon::ExitQuickly(
      canon::cli::Main(std::vector<std::string>(argv + 1, argv + argc)));
}
