// The token and certificate files of `serve`, which may change while it runs.
#pragma once

#include <functional>

#include "api/access.h"
#include "cli/command.h"
#include "net/server.h"

namespace wattshed {

class Credentials {
 public:
  /// Throws InputError.
  Credentials(const Arguments& arguments, const Address& address);
  Credentials(const Credentials&) = delete;
  Credentials& operator=(const Credentials&) = delete;

  const Access& access() const { return access_; }
  /// Null without TLS.
  const std::shared_ptr<const Identity>& identity() const { return identity_; }

  /// Takes up files that have changed and are as they were at the last call, so none that is half written. What cannot
  /// be used is logged, and leaves the old in force.
  void refresh(Server& server);

 private:
  using Contents = std::vector<std::string>;
  struct Watched {
    std::vector<std::string> paths;
    /// Throws InputError.
    std::function<void(const Contents&)> use;
    Contents seen{};
    Contents tried{};
  };

  void watch(std::vector<std::string> paths, std::function<void(const Contents&)> use);

  Access access_;
  std::shared_ptr<const Identity> identity_;
  std::vector<Watched> watched_;
  bool started_ = false;
};

}  // namespace wattshed
