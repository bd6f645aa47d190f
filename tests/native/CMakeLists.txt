file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(native_tests ${sources})
# The oracle rounds each operation as it is written.
target_compile_options(native_tests PRIVATE -O1 -ffp-contract=off ${warnings})
target_link_libraries(native_tests PRIVATE native)
add_executable(bundle_test bundle/main.cpp)
target_link_libraries(bundle_test PRIVATE native)
set_target_properties(native_tests bundle_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
