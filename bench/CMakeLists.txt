add_executable(read_floor read_floor.cpp)
target_link_libraries(read_floor PRIVATE sluice_gpu)
