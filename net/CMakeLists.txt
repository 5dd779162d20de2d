wattshed_library(net
  SOURCES address.cpp certificates.cpp client.cpp connection_pool.cpp http.cpp metric_page.cpp server.cpp tcp_probe.cpp
  LINKS prometheus-cpp::core httplib OpenSSL::SSL)
