#pragma once

#include "api/access.h"
#include "api/history.h"
#include "api/metrics.h"
#include "api/route.h"
#include "net/server.h"

namespace wattshed {

/// The REST API. Make it before the controller's first round, whose results it counts.
class Api final : public Service {
 public:
  Api(Controller& controller, Access access, std::function<void(Seconds)> wake);

  std::optional<Response> screen(const Request& request) override;
  Response handle(const Request& request) override;
  Response failure(int status, const std::string& cause) override;

  /// From now on /readyz fails.
  void beginDrain() { backend_.draining = true; }
  const std::vector<Route>& routes() const { return routes_; }

 private:
  const Route* find(const Request& request, std::string& name) const;
  Response noRoute(const Request& request) const;

  Access access_;
  Metrics metrics_;
  History history_;
  Backend backend_;
  std::vector<Route> routes_;
};

}  // namespace wattshed
