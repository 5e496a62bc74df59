// The handler of one CanonicalizeBatch stream.

#ifndef CANON_SERVER_RPC_BATCH_STREAM_H_
#define CANON_SERVER_RPC_BATCH_STREAM_H_

#include "canon/v1/service.grpc.pb.h"
#include "server/rpc/backend.h"

namespace canon {

using BatchStream = grpc::ServerReaderWriter<v1::CanonicalizeBatchResponse,
                                             v1::CanonicalizeBatchRequest>;

// Works on as many items at once as there are workers. It reads another only
// when a result is sent, so gRPC's flow control holds back a hasty client, and
// a client that does not read holds back the server.
grpc::Status ServeBatch(const Backend& backend, grpc::ServerContext& context,
                        BatchStream& stream);

}  // namespace canon

#endif  // CANON_SERVER_RPC_BATCH_STREAM_H_
