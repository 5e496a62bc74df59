// The work that a worker does, be it a process or a thread.

#ifndef CANON_SERVER_WORKER_JOB_H_
#define CANON_SERVER_WORKER_JOB_H_

#include <memory>

#include "canon/v1/canonicalize.pb.h"
#include "core/engine.h"
#include "google/protobuf/message.h"
#include "server/worker/messages.pb.h"

namespace canon {

struct JobReply {
  worker::Result result;
  v1::CanonicalizeResponse response;
};

// `subject` is of the type that messages.proto gives for `job`.
JobReply PerformJob(Engine& engine, const worker::Job& job,
                    const google::protobuf::Message& subject,
                    RunControl control);

// An empty subject of the type that `job` takes.
std::unique_ptr<google::protobuf::Message> NewSubject(const worker::Job& job);

}  // namespace canon

#endif  // CANON_SERVER_WORKER_JOB_H_
