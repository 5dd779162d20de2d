wattshed_library(broadcast
  SOURCES
    best_cut.cpp bose.cpp generator.cpp min_cut.cpp network_manifest.cpp outcome.cpp query_plan.cpp
    query_plan_document.cpp running_cut.cpp segments.cpp vertex_tree.cpp
  USES model)
