#include "server/sandbox/child/spawner_main.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "core/driver/compiler_instance.h"
#include "core/driver/execute.h"
#include "server/runtime/loaded_code.h"
#include "server/sandbox/child/seccomp.h"
#include "server/sandbox/child/worker.h"
#include "server/sandbox/spawner_protocol.h"
#include "support/process.h"

// GCC has this only from version 14 on.
#ifndef __has_feature
#define __has_feature(feature) 0  // NOLINT(bugprone-reserved-identifier)
#endif

namespace canon {

absl::Status RunSpawner(const absl::StatusOr<EngineOptions>& options) {
  Greeting greeting;
  if (!options.ok()) {
    options.status().message().copy(greeting.error.data(),
                                    greeting.error.size() - 1);
    _exit(write(kSpawnerSocket, &greeting, sizeof(greeting)) < 0 ? 1 : 0);
  }
  prctl(PR_SET_NAME, "canond-spawner");
  // When the machine runs out of memory, a worker is the thing to lose.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  CompilerInstance compiler(*options);
  PrepareProcess();
  MlirGlobals globals;
  // The short-lived parent of each worker leaves the worker's id here.
  auto* const forked =
      static_cast<pid_t*>(mmap(nullptr, sizeof(pid_t), PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  if (forked == MAP_FAILED)
    return absl::ErrnoToStatus(errno, "cannot map memory");

  DigestLoadedCode().copy(greeting.code_digest.data(),
                          greeting.code_digest.size());
  greeting.seccomp_error = ConfineSpawner();
  if (write(kSpawnerSocket, &greeting, sizeof(greeting)) < 0) _exit(0);
  // What MLIR prints may quote IR, which has no place in the server's log. A
  // sanitizer's reports do.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
  dup2(STDOUT_FILENO, STDERR_FILENO);
#endif

  while (true) {
    ForkRequest request;
    if (recvmsg(kSpawnerSocket, &request.message, 0) <= 0) _exit(0);
    ForkRequest::Descriptors numbers = {};
    std::memcpy(numbers.data(), CMSG_DATA(&request.rights()), sizeof(numbers));
    WorkerSetup setup = {.socket = Descriptor(numbers[0]),
                         .crash_record = Descriptor(numbers[1]),
                         .adopter = request.adopter,
                         .has_seccomp = greeting.seccomp_error == 0};

    *forked = -EAGAIN;
    const pid_t parent = fork();
    if (parent == 0) {
      close(kSpawnerSocket);
      const pid_t worker = fork();
      if (worker == 0) {
        munmap(forked, sizeof(pid_t));
        RunWorker(compiler, globals, std::move(setup));
      }
      *forked = worker > 0 ? worker : -errno;
      _exit(0);
    }
    if (parent > 0) Reap(parent);
    if (write(kSpawnerSocket, forked, sizeof(pid_t)) < 0) _exit(0);
  }
}

}  // namespace canon
