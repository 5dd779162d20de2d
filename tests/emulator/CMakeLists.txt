wattshed_test(emulator SOURCES simulation_test.cpp)
