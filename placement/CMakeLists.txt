wattshed_library(placement
  SOURCES
    alignment.cpp greedy.cpp ledger.cpp network.cpp obstacle.cpp plan.cpp plan_settings.cpp powerstorm.cpp problem.cpp r_storm.cpp
    round_robin.cpp strategy.cpp
  USES model)
