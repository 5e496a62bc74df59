#include "server/server.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstring>
#include <list>
#include <memory>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/server_posix.h"
#include "proto/transport/local_server.h"
#include "proto/transport/version.h"
#include "server/rpc/auth.h"
#include "server/rpc/backend.h"
#include "server/rpc/canon_service.h"
#include "server/rpc/trace_service.h"
#include "server/runtime/heap.h"
#include "server/runtime/lifetime.h"
#include "server/socket_file.h"
#include "server/store/data_dir.h"
#include "server/store/postgres_store.h"
#include "server/store/sqlite_store.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A request has this much room for everything but the input.
constexpr int kRequestOverheadBytes = 2 << 20;

// The last replies get this long to reach their callers. Without a limit, a
// client that watches the server's health would keep it from exiting.
constexpr absl::Duration kLastReplyTimeout = absl::Seconds(5);

// An idle client is pinged this often, to find out whether its machine has
// vanished.
constexpr int kKeepaliveMilliseconds = 30'000;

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

void EndWithInput(std::shared_ptr<Lifetime> lifetime) {
  std::thread([lifetime = std::move(lifetime)] {
    for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) {
    }
    lifetime->End("its client is done");
  }).detach();
}

std::string Join(const std::vector<Address>& addresses) {
  return absl::StrJoin(addresses, " ",
                       [](std::string* out, const Address& address) {
                         out->append(address.ToString());
                       });
}

// Returns null under --workers=0.
absl::StatusOr<std::unique_ptr<WorkerPool>> StartWorkers(
    const ServerOptions& options, LoadedCode& code, Metrics& metrics) {
  WorkerPool::Options pool = options.pool;
  if (pool.count == 0) return nullptr;
  llvm::append_range(pool.spawner.command, options.plugins.ToArguments());
  pool.spawner.on_start = [&](const Spawner::Started& started) {
    code.NoteLoaded(started.code_digest);
    if (started.confinement.ok()) return absl::OkStatus();
    const std::string cause(started.confinement.message());
    if (!options.allow_unconfined) {
      return absl::FailedPreconditionError(
          cause + "; pass --allow-unconfined if you trust the callers");
    }
    Log(LogLevel::kWarning, "the workers are not confined", {{"cause", cause}});
    return absl::OkStatus();
  };
  pool.on_loss = [&metrics](const std::string& reason) {
    metrics.CountWorkerRestart(reason);
    Log(reason == "recycled" ? LogLevel::kInfo : LogLevel::kWarning,
        "replacing a worker", {{"reason", reason}});
  };
  return WorkerPool::Start(std::move(pool));
}

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const ServerOptions& options) {
  if (options.is_local) return OpenMemoryStore(options.max_store_bytes);
  if (!options.postgres_url.empty()) {
    return OpenPostgresStore(options.postgres_url, options.max_store_bytes,
                             [](const absl::Status& outage) {
                               if (outage.ok())
                                 return Log(LogLevel::kInfo,
                                            "the database is back");
                               Log(LogLevel::kWarning, "lost the database",
                                   {{"cause", std::string(outage.message())}});
                             });
  }
  if (!MakeDataDirPrivate(options.data_dir)) {
    Log(LogLevel::kWarning,
        "others can list the data folder, but not read the store",
        {{"folder", options.data_dir}});
  }
  return OpenSqliteStore(options.data_dir, options.max_store_bytes);
}

void Configure(grpc::ServerBuilder& builder, const ServerOptions& options) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.max_input_bytes) +
                                   kRequestOverheadBytes);
  // By default gRPC ends and starts a thread for almost every concurrent call,
  // and mimalloc does not get back all the memory of a thread that has ended.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, INT_MAX);
  // Otherwise a second server on the same port would silently share it.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS,
                             kKeepaliveMilliseconds);
  // Clients ping the server too, and gRPC would otherwise hang up on them for
  // it.
  builder.AddChannelArgument(
      GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
      kKeepaliveMilliseconds / 6);
  if (!options.credentials.tokens.empty()) {
    std::vector<decltype(GuardReflection({}))> guards;
    guards.push_back(GuardReflection(options.credentials.tokens));
    builder.experimental().SetInterceptorCreators(std::move(guards));
  }
}

absl::Status Listen(const Backend& backend) {
  const ServerOptions& options = backend.options;
  CANON_ASSIGN_OR_RETURN(const std::string build_id, BuildId("/proc/self/exe"));
  const auto canon_service = MakeCanonService(backend, build_id);
  const auto trace_service = MakeTraceService(backend);

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.RegisterService(canon_service.get());
  builder.RegisterService(trace_service.get());
  Configure(builder, options);

  std::vector<Address> addresses = options.listen;
  std::list<SocketFile> socket_files;
  for (Address& address : addresses) {
    std::string target = address.ToGrpcTarget();
    if (address.is_unix()) {
      const SocketFile& file = socket_files.emplace_back(address.path);
      CANON_RETURN_IF_ERROR(file.CheckAvailable());
      target = file.staging().ToGrpcTarget();
    }
    builder.AddListeningPort(
        target, MakeTransportCredentials(options.credentials), &address.port);
  }
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return absl::UnavailableError(
        "cannot listen on " + Join(options.listen) +
        (options.credentials.key.empty()
             ? ""
             : ", or --tls-key is not the unencrypted key of --tls-cert"));
  }
  for (const char* name : {"canon.v1.CanonService", "canon.v1.TraceService"}) {
    server->GetHealthCheckService()->SetServingStatus(name, /*serving=*/true);
  }
  if (options.is_local) {
    grpc::AddInsecureChannelFromFd(server.get(), kLocalConnection);
  }
  Log(LogLevel::kInfo, "checked the store",
      {{"result", backend.store.Describe()}});
  if (options.metrics_listen) {
    CANON_ASSIGN_OR_RETURN(const Address address,
                           backend.metrics.Expose(*options.metrics_listen));
    Log(LogLevel::kInfo, "serving metrics",
        {{"url", "http://" + address.ToString() + "/metrics"}});
  }
  for (SocketFile& file : socket_files) CANON_RETURN_IF_ERROR(file.Publish());
  Log(LogLevel::kInfo, absl::StrCat("canond ", kVersion, " with MLIR ",
                                    CompilerInstance::MlirVersion(),
                                    " is listening on ", Join(addresses)));

  const std::string reason =
      backend.lifetime.Wait(options.idle_timeout, kTrimDelay, TrimHeap);

  server->GetHealthCheckService()->Shutdown();
  Log(LogLevel::kInfo, "stopping: " + reason);
  absl::SleepFor(options.drain_delay);
  socket_files.clear();  // A successor may start while this one drains.
  backend.lifetime.Drain(options.default_deadline);
  server->Shutdown(absl::ToChronoTime(absl::Now() + kLastReplyTimeout));
  return absl::OkStatus();
}

}  // namespace

absl::Status Serve(const ServerOptions& options,
                   const EngineOptions& engine_options) {
  umask(S_IRWXG | S_IRWXO);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A store at its quota is merely full.
  std::signal(SIGCHLD, SIG_DFL);  // If ignored, it would hide how workers end.
  CANON_RETURN_IF_ERROR(OpenLog(options.log));
  const auto lifetime = std::make_shared<Lifetime>();
  EndOnSignal(lifetime);
  if (options.is_local) EndWithInput(lifetime);

  CompilerInstance compiler(engine_options);
  for (const std::string& dialect : engine_options.function_local_dialects) {
    if (!llvm::is_contained(compiler.Dialects(), dialect)) {
      return absl::InvalidArgumentError(
          "--function-local-dialects: there is no dialect '" + dialect + "'");
    }
  }
  LoadedCode code(
      llvm::to_vector_of<std::string>(llvm::concat<const std::string>(
          options.plugins.dialects, options.plugins.passes)),
      absl::StrJoin(engine_options.function_local_dialects, ","));
  // Without workers, the code that counts is the server's own. It is digested
  // before the store opens, since a connection may load more libraries.
  if (options.pool.count == 0) code.NoteLoaded(DigestLoadedCode());
  CANON_ASSIGN_OR_RETURN(const std::unique_ptr<Store> store,
                         OpenStore(options));
  RunIndexes indexes(*store);
  Queue queue(options.queue);
  Cache cache(*store, queue, options.cache_bytes);
  Metrics metrics(queue, cache);
  CANON_ASSIGN_OR_RETURN(const std::unique_ptr<WorkerPool> workers,
                         StartWorkers(options, code, metrics));
  return Listen({options, compiler, workers.get(), queue, *store, indexes,
                 cache, code, *lifetime, metrics});
}

}  // namespace canon
