// Limits this process, for good, to computing and to the descriptors that it
// has.
//
// Any other system call fails with EPERM: the process cannot open a file or
// socket, run a program or signal another process. Both functions return 0, or
// an error number if the system has no seccomp.

#ifndef CANON_SERVER_SANDBOX_CHILD_SECCOMP_H_
#define CANON_SERVER_SANDBOX_CHILD_SECCOMP_H_

namespace canon {

// Leaves the process able to fork.
int ConfineSpawner();

// Leaves the process able to start threads only.
int ConfineWorker();

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_CHILD_SECCOMP_H_
