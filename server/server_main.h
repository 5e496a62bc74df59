// This is all of canond, for a main() of your own.

#ifndef CANON_SERVER_SERVER_MAIN_H_
#define CANON_SERVER_SERVER_MAIN_H_

#include "core/engine.h"

namespace canon {

// Returns the exit status. The program starts itself again for its workers, so
// main() should do nothing before this call except register its passes.
int ServerMain(int argc, char** argv, const EngineOptions& engine = {});

}  // namespace canon

#endif  // CANON_SERVER_SERVER_MAIN_H_
