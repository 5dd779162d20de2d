wattshed_test(broadcast SOURCES manifest_test.cpp networks.cpp outcome_test.cpp strategies_test.cpp)
