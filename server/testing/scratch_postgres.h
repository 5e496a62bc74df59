// A PostgreSQL server for a test, which tests/support/postgres.py runs. It ends
// with this object, or with the process. It is not thread-safe.

#ifndef CANON_SERVER_TESTING_SCRATCH_POSTGRES_H_
#define CANON_SERVER_TESTING_SCRATCH_POSTGRES_H_

#include <sys/types.h>

#include <string>

#include "support/descriptor.h"

namespace canon {

class ScratchPostgres {
 public:
  ScratchPostgres();
  ~ScratchPostgres();

  // Calls a method of the Python class, such as "create_database" or "stop",
  // and returns its result.
  std::string Call(const std::string& method);

 private:
  Descriptor socket_;
  pid_t pid_ = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_TESTING_SCRATCH_POSTGRES_H_
