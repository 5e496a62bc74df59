// A gRPC server in the test's own process, on a real loopback socket, whose
// answers the test scripts. By default it echoes each input as the output.
//
// Set the handlers before the first call. They run on gRPC's threads.

#ifndef CANON_CLIENT_TESTING_FAKE_SERVER_H_
#define CANON_CLIENT_TESTING_FAKE_SERVER_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "canon/v1/service.grpc.pb.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"

namespace canon {

class FakeServer : public v1::CanonService::Service {
 public:
  using Stream = grpc::ServerReaderWriter<v1::CanonicalizeBatchResponse,
                                          v1::CanonicalizeBatchRequest>;

  explicit FakeServer(const std::shared_ptr<grpc::ServerCredentials>&
                          credentials = grpc::InsecureServerCredentials()) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", credentials, &port_);
    builder.SetMaxReceiveMessageSize(-1);
    builder.RegisterService(this);
    server_ = builder.BuildAndStart();
  }

  ~FakeServer() override { Kill(); }

  std::string address() const { return absl::StrCat("127.0.0.1:", port_); }

  // Closes the port and cancels the calls in progress.
  void Kill() { server_->Shutdown(std::chrono::system_clock::now()); }

  // Fails the health check, as a server does that has been told to stop.
  void Drain() { server_->GetHealthCheckService()->Shutdown(); }

  // Decides the status of a Canonicalize call. Calls are numbered from 1.
  std::function<grpc::Status(grpc::ServerContext&, int call)> on_call =
      [](grpc::ServerContext&, int) { return grpc::Status::OK; };

  // May change the result of a batch's item. An error breaks the stream instead
  // of sending the result. Items are numbered from 1, across all streams.
  std::function<grpc::Status(v1::CanonicalizeBatchResponse&, int item)>
      on_item =
          [](v1::CanonicalizeBatchResponse&, int) { return grpc::Status::OK; };

  // If set, it serves the streams of a batch in place of `on_item`.
  std::function<grpc::Status(Stream&)> on_stream;

  std::atomic<int64_t> max_input_bytes = int64_t{1} << 30;

  // These count what has reached the server.
  std::atomic<int> calls = 0;
  std::atomic<int> info_calls = 0;
  std::atomic<int> streams = 0;
  std::atomic<int> items = 0;

 private:
  grpc::Status Canonicalize(grpc::ServerContext* context,
                            const v1::CanonicalizeRequest* request,
                            v1::CanonicalizeResponse* response) override {
    response->set_output(request->input());
    return on_call(*context, ++calls);
  }

  grpc::Status CanonicalizeBatch(grpc::ServerContext* context,
                                 Stream* stream) override {
    ++streams;
    if (on_stream) return on_stream(*stream);
    for (v1::CanonicalizeBatchRequest item; stream->Read(&item);) {
      v1::CanonicalizeBatchResponse result;
      result.set_id(item.id());
      result.mutable_response()->set_output(item.request().input());
      if (grpc::Status status = on_item(result, ++items); !status.ok()) {
        return status;
      }
      stream->Write(result);
    }
    return grpc::Status::OK;
  }

  grpc::Status GetServerInfo(grpc::ServerContext* context,
                             const v1::GetServerInfoRequest* request,
                             v1::GetServerInfoResponse* response) override {
    ++info_calls;
    response->mutable_limits()->set_max_input_bytes(max_input_bytes);
    return grpc::Status::OK;
  }

  // Serves three pages of one pass each, named "", "x" and "xx".
  grpc::Status ListPasses(grpc::ServerContext* context,
                          const v1::ListPassesRequest* request,
                          v1::ListPassesResponse* response) override {
    const std::string& token = request->page_token();
    response->add_passes()->set_name(token);
    if (token != "xx") response->set_next_page_token(token + "x");
    return grpc::Status::OK;
  }

  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace canon

#endif  // CANON_CLIENT_TESTING_FAKE_SERVER_H_
