wattshed_library(survey SOURCES diagnosis.cpp discovery.cpp machines.cpp USES collectors estimate)
