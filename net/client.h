#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include "net/address.h"
#include "net/http.h"

namespace wattshed {

/// No answer came.
class TransportError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ClientOptions {
  /// Its path and query go before those of every request.
  Url url{};
  /// For the whole exchange.
  std::chrono::duration<double> timeout{10};
  /// Trusted in place of the system's authorities.
  std::string caFile{};
  Headers headers{};
  /// Read again for every request, so that they can rotate.
  std::string bearerTokenFile{};
  std::string passwordFile{};
  std::string username{};
  std::size_t maxResponseBytes = std::size_t{64} << 20U;
};

/// Keeps its connection open, and follows no redirect. One thread at a time, but for `cancel`.
class Client {
 public:
  explicit Client(ClientOptions options);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  /// Any status is a result. Throws TransportError.
  Response send(const Request& request);
  /// Fails the request in hand and all later ones.
  void cancel();
  const Url& url() const { return options_.url; }
  std::chrono::duration<double> timeout() const { return options_.timeout; }

 private:
  struct Implementation;
  ClientOptions options_;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace wattshed
