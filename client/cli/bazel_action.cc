#include "client/cli/bazel_action.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stop_token>
#include <thread>
#include <utility>

#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"
#include "client/cli/commands/opt.h"
#include "client/cli/opt_command_line.h"
#include "client/cli/worker_protocol.pb.h"
#include "client/utf8.h"
#include "google/protobuf/io/zero_copy_stream_impl.h"
#include "google/protobuf/util/delimited_message_util.h"

namespace canon::cli {
namespace {

Result RunAction(const std::vector<std::string>& arguments,
                 SharedFlags shared) {
  OptFlags flags;
  CANON_ASSIGN_OR_RETURN(const bool parsed,
                         ParseOpt(arguments, shared, flags, *shared.errors));
  const std::vector<std::string>& operands = flags.request.operands;
  // A worker's standard streams belong to Bazel.
  if (!parsed || operands.empty() ||
      std::ranges::count(operands, kStandardStream) > 0 ||
      flags.output == kStandardStream || flags.trace_out == kStandardStream ||
      shared.wants_json()) {
    return absl::InvalidArgumentError(
        "an action needs FILE and -o FILE, and can print nothing");
  }
  shared.local |= shared.server.empty();
  flags.owns_process = false;
  return Opt(shared, flags);
}

// Answers each request on a thread of its own. Requests that load the same
// plugins share one local server.
class PersistentWorker {
 public:
  PersistentWorker() { server_->workers.reset(); }

  void Serve() {
    google::protobuf::io::FileInputStream input(STDIN_FILENO);
    for (bazel::WorkRequest request;
         google::protobuf::util::ParseDelimitedFromZeroCopyStream(
             &request, &input, nullptr);
         request.Clear()) {
      const absl::MutexLock lock(&mutex_);
      if (!request.cancel()) {
        std::thread(&PersistentWorker::Answer, this, request,
                    running_[request.request_id()].get_token())
            .detach();
      } else if (running_.contains(request.request_id())) {
        running_[request.request_id()].request_stop();
      }
    }
    const absl::MutexLock lock(&mutex_);
    while (!running_.empty()) answered_.Wait(&mutex_);
  }

 private:
  void Answer(const bazel::WorkRequest& request, const std::stop_token& stop) {
    bazel::WorkResponse response;
    response.set_request_id(request.request_id());
    std::ostringstream errors;
    response.set_exit_code(Finish(
        RunAction({request.arguments().begin(), request.arguments().end()},
                  FlagsFor(stop, errors)),
        errors));
    response.set_output(MaskInvalidUtf8(errors.str()));
    response.set_was_cancelled(stop.stop_requested());

    const absl::MutexLock lock(&mutex_);
    google::protobuf::util::SerializeDelimitedToFileDescriptor(response,
                                                               STDOUT_FILENO);
    running_.erase(request.request_id());
    answered_.Signal();
  }

  SharedFlags FlagsFor(const std::stop_token& stop,
                       std::ostream& errors) const {
    SharedFlags shared;
    shared.local_servers = server_;
    shared.stop = stop;
    shared.errors = &errors;
    return shared;
  }

  const std::shared_ptr<LocalServers> server_ =
      std::make_shared<LocalServers>();
  absl::Mutex mutex_;
  absl::CondVar answered_;
  std::map<int, std::stop_source> running_ ABSL_GUARDED_BY(mutex_);
};

Result RunActionFromFile(const std::vector<std::string>& arguments) {
  if (arguments.size() != 1 || !arguments.front().starts_with('@')) {
    return absl::InvalidArgumentError(
        "bazel-action takes @FILE or --persistent_worker");
  }
  CANON_ASSIGN_OR_RETURN(const std::string lines,
                         ReadInput(arguments.front().substr(1)));
  return RunAction(absl::StrSplit(lines, '\n', absl::SkipEmpty()),
                   SharedFlags());
}

}  // namespace

int BazelAction(const std::vector<std::string>& arguments) {
  if (arguments != std::vector<std::string>{"--persistent_worker"}) {
    return Finish(RunActionFromFile(arguments));
  }
  PersistentWorker().Serve();
  return 0;
}

}  // namespace canon::cli
