wattshed_test(agent SOURCES machine_test.cpp)
