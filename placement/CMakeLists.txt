wattshed_library(placement
  SOURCES
    alignment.cpp greedy.cpp ledger.cpp network.cpp obstacle.cpp plan.cpp plan_settings.cpp powerstorm.cpp problem.cpp
    r_storm.cpp round_robin.cpp strategy.cpp
    optimize/admission.cpp optimize/anneal.cpp optimize/construct.cpp optimize/curve.cpp optimize/improve.cpp
    optimize/instance.cpp optimize/lower_bound.cpp optimize/moves.cpp optimize/optimize.cpp optimize/packing.cpp
    optimize/repair.cpp optimize/state.cpp optimize/tariff.cpp optimize/timing.cpp
  USES model
  LINKS Threads::Threads)
