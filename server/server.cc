#include "server/server.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <list>
#include <memory>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/version.h"
#include "core/engine.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/health_check_service_interface.h"
#include "server/lifetime.h"
#include "server/rpc/backend.h"
#include "server/rpc/canon_service.h"
#include "server/rpc/trace_service.h"
#include "server/rpc/workers.h"
#include "server/socket_file.h"
#include "server/store/sqlite_store.h"
#include "spdlog/spdlog.h"

namespace canon {
namespace {

// Room in a request for everything but the input.
constexpr int kRequestOverheadBytes = 2 << 20;

// How many of the largest inputs may wait for a worker.
constexpr size_t kQueuedInputs = 4;

// A low --max-input-bytes is no reason to turn a burst of small inputs away.
constexpr size_t kMinQueuedBytes = size_t{256} << 20;

// The first signal drains the server, and a second ends it at once.
void EndOnSignal(std::shared_ptr<Lifetime> lifetime) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, lifetime = std::move(lifetime)] {
    int signal = 0;
    sigwait(&signals, &signal);
    lifetime->End(absl::StrCat("received SIG", sigabbrev_np(signal)));
    sigwait(&signals, &signal);
    std::_Exit(128 + signal);
  }).detach();
}

std::string Join(const std::vector<Address>& addresses) {
  return absl::StrJoin(addresses, " ",
                       [](std::string* out, const Address& address) {
                         out->append(address.ToString());
                       });
}

}  // namespace

absl::Status Serve(const ServerOptions& options) {
  umask(S_IRWXG | S_IRWXO);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A store at its quota is merely full.
  const auto lifetime = std::make_shared<Lifetime>();
  EndOnSignal(lifetime);

  Engine engine;
  CANON_ASSIGN_OR_RETURN(const std::string build_id, BuildId("/proc/self/exe"));
  CANON_ASSIGN_OR_RETURN(
      const std::unique_ptr<Workers> workers,
      Workers::Start(
          {.count = options.workers,
           .stack_bytes = kEngineStackBytes,
           .max_queued_bytes = std::max(
               kMinQueuedBytes, kQueuedInputs * options.max_input_bytes)}));
  const std::unique_ptr<Store> store =
      OpenSqliteStore(options.data_dir, options.max_store_bytes);
  const Backend backend = {options, engine, *workers, *store, *lifetime};
  const auto canon_service = MakeCanonService(backend, build_id);
  const auto trace_service = MakeTraceService(backend);

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.RegisterService(canon_service.get());
  builder.RegisterService(trace_service.get());
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.max_input_bytes) +
                                   kRequestOverheadBytes);
  // Otherwise a second server on the same port would silently share it.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);

  std::vector<Address> addresses = options.listen;
  std::list<SocketFile> socket_files;
  for (Address& address : addresses) {
    std::string target = address.ToGrpcTarget();
    if (address.is_unix()) {
      const SocketFile& file = socket_files.emplace_back(address.path);
      CANON_RETURN_IF_ERROR(file.CheckAvailable());
      target = file.staging().ToGrpcTarget();
    }
    builder.AddListeningPort(target, grpc::InsecureServerCredentials(),
                             &address.port);
  }
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return absl::UnavailableError("cannot listen on " + Join(options.listen));
  }
  for (const char* name : {"canon.v1.CanonService", "canon.v1.TraceService"}) {
    server->GetHealthCheckService()->SetServingStatus(name, /*serving=*/true);
  }
  spdlog::info("store: {}", store->Describe());
  for (SocketFile& file : socket_files) CANON_RETURN_IF_ERROR(file.Publish());
  spdlog::info("canond {} with MLIR {} is listening on {}", kVersion,
               Engine::MlirVersion(), Join(addresses));

  // Without a trim, one large module would leave the process large for good.
  const std::string reason =
      lifetime->Wait(options.idle_timeout, [] { malloc_trim(0); });

  spdlog::info("stopping: {}", reason);
  socket_files.clear();  // A successor may start while this one drains.
  server->GetHealthCheckService()->Shutdown();
  server->Shutdown(absl::ToChronoTime(absl::Now() + options.default_deadline));
  return absl::OkStatus();
}

}  // namespace canon
