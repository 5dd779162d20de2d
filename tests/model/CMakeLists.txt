wattshed_test(model SOURCES checker_test.cpp document_test.cpp manifests_test.cpp)
