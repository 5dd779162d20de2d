#include "api/route.h"
#include "console/page.h"

namespace wattshed {
namespace {

/// It holds no data, and so needs no token: it asks for one.
Response getConsole(const Call& call) {
  const ConsolePage page = consolePage();
  Response response{.headers = {{"Content-Security-Policy", std::string(page.securityPolicy)},
                                {"X-Content-Type-Options", "nosniff"},
                                {"Referrer-Policy", "same-origin"},
                                {"Cache-Control", "no-cache"},
                                {"Vary", "Accept-Encoding"},
                                {"ETag", std::string(page.tag)}}};
  if (call.request.header("if-none-match") == page.tag) {
    response.status = 304;
    return response;
  }
  const bool compressed = call.request.header("accept-encoding").find("gzip") != std::string::npos;
  if (compressed) response.headers["Content-Encoding"] = "gzip";
  response.contentType = "text/html; charset=utf-8";
  response.body = compressed ? page.gzipped : page.html;
  return response;
}

}  // namespace

std::vector<Route> consoleRoutes() { return {{"GET", "/", Permission::None, getConsole}}; }

}  // namespace wattshed
