wattshed_library(controller
  SOURCES
    adapter_write.cpp agenda.cpp board.cpp calibration.cpp catalog.cpp cluster_nodes.cpp controller.cpp damping.cpp
    decide.cpp decision.cpp decision_log.cpp
    engine_nodes.cpp fleet_changes.cpp job_health.cpp job_record.cpp log.cpp loop.cpp node_history.cpp observer.cpp
    ordering.cpp paying_moves.cpp peers.cpp proposals.cpp registry.cpp relief.cpp repairs.cpp report.cpp rollout.cpp
    room_search.cpp savings.cpp settings.cpp
  USES model placement collectors estimate store
  LINKS spdlog::spdlog)
