// Makes canond the plain opt tool of its compiler, for what no server can do.

#ifndef CANON_SERVER_REAL_TOOL_H_
#define CANON_SERVER_REAL_TOOL_H_

#include "core/driver/engine_options.h"

namespace canon {

// `argv` begins with the program's name and kRunToolFlag. Returns the exit
// status.
int RunRealTool(int argc, char** argv, const EngineOptions& engine);

}  // namespace canon

#endif  // CANON_SERVER_REAL_TOOL_H_
