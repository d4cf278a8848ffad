add_executable(engine_bench EXCLUDE_FROM_ALL engine.cpp)
target_link_libraries(engine_bench PRIVATE windrow::windrow)
