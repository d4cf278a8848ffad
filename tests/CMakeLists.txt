find_package(GTest REQUIRED GLOBAL)
include(GoogleTest)

windrow_precompiled_headers(windrow_test_headers <gmock/gmock.h>)
target_compile_options(windrow_test_headers PRIVATE -O0)
target_link_libraries(windrow_test_headers PRIVATE GTest::gmock)

# One folder for each layer under test.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
