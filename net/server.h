#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "net/address.h"
#include "net/certificates.h"
#include "net/http.h"

namespace wattshed {

constexpr std::size_t kMaxRequestBytes = std::size_t{16} << 20U;

struct ServerOptions {
  Address address{};
  /// Null for plain HTTP.
  std::shared_ptr<const Identity> identity{};
};

/// Its methods are called from many threads at once.
class Service {
 public:
  virtual ~Service() = default;

  /// Sees a request before its body is read, and may refuse it.
  virtual std::optional<Response> screen(const Request& /*request*/) { return std::nullopt; }
  virtual Response handle(const Request& request) = 0;
  /// The answer to a request that could not be read or handled.
  virtual Response failure(int status, const std::string& cause) { return {status, "text/plain", cause + "\n"}; }
};

/// An HTTP server on threads of its own. The constructor binds the port, so that a clash is found before anything
/// else is done; connections wait until `start`. SIGPIPE must be ignored.
class Server {
 public:
  /// Throws std::runtime_error if it cannot listen.
  explicit Server(const ServerOptions& options);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// The service must stay alive until `stop` or the destructor has returned.
  void start(Service& service);
  /// Takes no more connections, and returns once the requests in hand are answered.
  void stop();
  /// For the connections to come. Precondition: it was made with one.
  void setIdentity(std::shared_ptr<const Identity> identity);
  std::shared_ptr<const Identity> identity() const;
  /// With the port that was really bound.
  const Url& url() const { return url_; }

 private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
  Url url_;
};

}  // namespace wattshed
