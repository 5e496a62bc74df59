// `canon batch`.

#ifndef CANON_CLIENT_CLI_BATCH_H_
#define CANON_CLIENT_CLI_BATCH_H_

#include "client/cli/batch_inputs.h"
#include "client/cli/exit_status.h"
#include "client/cli/request.h"
#include "client/cli/shared_flags.h"

namespace canon::cli {

struct BatchFlags {
  BatchInputs::Options inputs;
  RequestFlags request;
  bool in_place = false;
  bool check = false;
  int streams = 0;  // 0 for the default.
};

Result BatchCommand(const SharedFlags& shared, const BatchFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_BATCH_H_
