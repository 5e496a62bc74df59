// canon: the command line client of canond.

#include <string>
#include <vector>

#include "base/mutexes.h"
#include "client/cli/command_line.h"

int main(int argc, char** argv) {
  canon::UseFastMutexes();
  return canon::cli::Main(std::vector<std::string>(argv + 1, argv + argc));
}
