#include "client/http2_socket.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstring>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "nghttp2/nghttp2.h"
#include "proto/transport/refusals.h"

namespace canon {
namespace {

// A message follows a byte for its compression and four for its size.
constexpr size_t kPrefixBytes = 5;
constexpr size_t kChunkBytes = size_t{256} << 10;

// The message must have been measured.
std::string Frame(const google::protobuf::MessageLite& message) {
  const size_t size = message.GetCachedSize();
  std::string bytes(kPrefixBytes + size, '\0');
  for (size_t i = 1; i < kPrefixBytes; ++i)
    bytes[i] = static_cast<char>(size >> (8 * (kPrefixBytes - 1 - i)));
  message.SerializeWithCachedSizesToArray(
      reinterpret_cast<uint8_t*>(bytes.data() + kPrefixBytes));
  return bytes;
}

size_t FramedSize(std::string_view prefix) {
  size_t size = 0;
  for (const uint8_t byte : prefix.substr(1, kPrefixBytes - 1))
    size = size << 8 | byte;
  return kPrefixBytes + size;
}

// The value may have at most eight digits.
std::string FormatTimeout(absl::Duration left) {
  constexpr int64_t kMost = 99'999'999;
  const int64_t milliseconds =
      absl::ToInt64Milliseconds(absl::Ceil(left, absl::Milliseconds(1)));
  if (milliseconds <= kMost)
    return absl::StrCat(std::max<int64_t>(milliseconds, 1), "m");
  return absl::StrCat(std::min(absl::ToInt64Seconds(left), kMost), "S");
}

std::string PercentDecode(absl::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size()) {
      decoded += absl::HexStringToBytes(text.substr(at + 1, 2));
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

nghttp2_nv Header(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(),
          NGHTTP2_NV_FLAG_NONE};
}

}  // namespace

class Http2Socket::Session {
 public:
  Session(Descriptor socket, absl::Duration keepalive)
      : socket_(std::move(socket)), keepalive_(keepalive) {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, OnHeader);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks,
                                                              OnData);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, OnClose);
    nghttp2_session_client_new(&session_, callbacks, this);
    nghttp2_session_callbacks_del(callbacks);

    // The caller waits for the whole response, so it needs no flow control.
    const std::array<nghttp2_settings_entry, 2> settings = {
        {{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, NGHTTP2_MAX_WINDOW_SIZE},
         {NGHTTP2_SETTINGS_MAX_FRAME_SIZE, 1 << 20}}};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, settings.data(),
                            settings.size());
    nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE,
                                          /*stream_id=*/0,
                                          NGHTTP2_MAX_WINDOW_SIZE);
  }

  ~Session() { nghttp2_session_del(session_); }

  CallResult Make(const Call& call) {
    if (call.request.ByteSizeLong() > INT_MAX)
      return {absl::ResourceExhaustedError("the request is larger than 2 GiB")};
    const std::stop_callback cancel(
        call.stop, [this] { shutdown(socket_.get(), SHUT_RDWR); });
    Submit(call);
    absl::Status status = Transfer(call.deadline);
    const Stream stream = std::exchange(stream_, {});
    if (status.ok()) return Conclude(stream, call.response);
    // The server learns that the call is over when the socket closes.
    is_broken_ = true;
    return {call.stop.stop_requested() ? absl::CancelledError("Cancelled")
                                       : std::move(status)};
  }

  bool IsUsable() {
    return !is_broken_ && Receive() &&
           nghttp2_session_check_request_allowed(session_) != 0;
  }

 private:
  struct Stream {
    std::string request;
    size_t sent = 0;
    std::string response;
    std::map<std::string, std::string> headers;  // It has the trailers too.
    bool is_closed = false;
  };

  static Stream& StreamOf(void* self) {
    return static_cast<Session*>(self)->stream_;
  }

  static ssize_t OnRoom(nghttp2_session*, int32_t, uint8_t* room, size_t size,
                        uint32_t* flags, nghttp2_data_source*, void* self) {
    Stream& stream = StreamOf(self);
    size =
        stream.request.copy(reinterpret_cast<char*>(room), size, stream.sent);
    stream.sent += size;
    if (stream.sent == stream.request.size()) {
      *flags |= NGHTTP2_DATA_FLAG_EOF;
      std::string().swap(stream.request);
    }
    return static_cast<ssize_t>(size);
  }

  static int OnHeader(nghttp2_session*, const nghttp2_frame*,
                      const uint8_t* name, size_t name_size,
                      const uint8_t* value, size_t value_size, uint8_t,
                      void* self) {
    StreamOf(self).headers[{name, name + name_size}] = {value,
                                                        value + value_size};
    return 0;
  }

  static int OnData(nghttp2_session*, uint8_t, int32_t, const uint8_t* data,
                    size_t size, void* self) {
    std::string& response = StreamOf(self).response;
    const bool had_prefix = response.size() >= kPrefixBytes;
    response.append(reinterpret_cast<const char*>(data), size);
    if (!had_prefix && response.size() >= kPrefixBytes)
      response.reserve(FramedSize(response));
    return 0;
  }

  static int OnClose(nghttp2_session*, int32_t, uint32_t, void* self) {
    StreamOf(self).is_closed = true;
    return 0;
  }

  void Submit(const Call& call) {
    stream_.request = Frame(call.request);
    std::vector headers = {Header(":method", "POST"),
                           Header(":scheme", "http"),
                           Header(":path", call.method),
                           Header(":authority", "localhost"),
                           Header("content-type", "application/grpc"),
                           Header("te", "trailers")};
    std::string timeout;
    if (call.deadline != absl::InfiniteFuture()) {
      timeout = FormatTimeout(call.deadline - absl::Now());
      headers.push_back(Header("grpc-timeout", timeout));
    }
    const nghttp2_data_provider body = {.source = {}, .read_callback = OnRoom};
    stream_.is_closed =
        nghttp2_submit_request(session_, /*pri_spec=*/nullptr, headers.data(),
                               headers.size(), &body, nullptr) < 0;
  }

  absl::Status Transfer(absl::Time deadline) {
    bool awaits_pong = false;
    for (bool is_open = true; !stream_.is_closed;) {
      if (!is_open) {
        return absl::UnavailableError(
            has_heard_ ? "Socket closed" : "failed to connect: Socket closed");
      }
      const absl::Duration left = deadline - absl::Now();
      if (left <= absl::ZeroDuration())
        return absl::DeadlineExceededError("Deadline Exceeded");
      // A server that has hung up may have answered first.
      is_open = Send();
      if (Await(std::min(left, keepalive_))) {
        awaits_pong = false;
      } else if (left > keepalive_) {
        if (std::exchange(awaits_pong, true))
          return absl::UnavailableError("it does not answer a ping");
        nghttp2_submit_ping(session_, NGHTTP2_FLAG_NONE, nullptr);
      }
      is_open &= Receive();
    }
    return absl::OkStatus();
  }

  // Returns false if `time` has passed with nothing to do.
  bool Await(absl::Duration time) const {
    pollfd wait = {.fd = socket_.get(), .events = POLLIN, .revents = 0};
    if (!unsent_.empty()) wait.events |= POLLOUT;
    return poll(&wait, 1,
                static_cast<int>(1 + absl::ToInt64Milliseconds(time))) != 0;
  }

  // This and the next do what they can without waiting, and return false once
  // the connection is lost.
  bool Send() {
    while (true) {
      // Frames are gathered, so that a small call takes one write.
      while (unsent_.size() < kChunkBytes) {
        const uint8_t* frame = nullptr;
        const ssize_t size = nghttp2_session_mem_send(session_, &frame);
        if (size < 0) return false;
        if (size == 0) break;
        unsent_.append(reinterpret_cast<const char*>(frame), size);
      }
      if (unsent_.empty()) return true;
      const ssize_t sent = send(socket_.get(), unsent_.data(), unsent_.size(),
                                MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent < 0) return errno == EAGAIN;
      unsent_.erase(0, sent);
    }
  }

  bool Receive() {
    while (true) {
      const ssize_t size =
          recv(socket_.get(), received_.get(), kChunkBytes, MSG_DONTWAIT);
      if (size <= 0) return size < 0 && errno == EAGAIN;
      if (nghttp2_session_mem_recv(session_, received_.get(), size) < 0)
        return false;
      has_heard_ |= nghttp2_session_want_read(session_) != 0;
      if (stream_.is_closed) return true;
    }
  }

  static CallResult Conclude(const Stream& stream,
                             google::protobuf::MessageLite& response) {
    const auto header = [&](const char* name) {
      const auto found = stream.headers.find(name);
      return found == stream.headers.end() ? "" : found->second;
    };
    int code = 0;
    if (!absl::SimpleAtoi(header("grpc-status"), &code))
      return {absl::UnavailableError("the call ended without a status")};
    CallResult result = {absl::Status(static_cast<absl::StatusCode>(code),
                                      PercentDecode(header("grpc-message")))};
    if (uint32_t wait = 0; absl::SimpleAtoi(header(kPushbackKey), &wait))
      result.pushback = absl::Milliseconds(wait);
    const std::string& bytes = stream.response;
    if (code == 0 && (bytes.size() < kPrefixBytes || bytes.front() != 0 ||
                      bytes.size() != FramedSize(bytes) ||
                      !response.ParseFromArray(
                          bytes.data() + kPrefixBytes,
                          static_cast<int>(bytes.size() - kPrefixBytes))))
      result.status = absl::InternalError("the response cannot be read");
    return result;
  }

  const Descriptor socket_;
  const absl::Duration keepalive_;
  nghttp2_session* session_ = nullptr;
  Stream stream_;
  std::string unsent_;
  const std::unique_ptr<uint8_t[]> received_ =
      std::make_unique_for_overwrite<uint8_t[]>(kChunkBytes);
  bool has_heard_ = false;
  bool is_broken_ = false;
};

Http2Socket::Http2Socket(Descriptor socket, absl::Duration keepalive)
    : session_(std::make_unique<Session>(std::move(socket), keepalive)) {}

Http2Socket::~Http2Socket() = default;

CallResult Http2Socket::Make(const Call& call) { return session_->Make(call); }

bool Http2Socket::IsUsable() { return session_->IsUsable(); }

}  // namespace canon
