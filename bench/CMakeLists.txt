foreach(program IN ITEMS read_floor submit_latency)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE sluice_gpu)
endforeach()

file(GLOB routing_sources CONFIGURE_DEPENDS routing/*.cpp)
add_executable(route_quality ${routing_sources})
target_link_libraries(route_quality PRIVATE sluice_engine)

add_executable(compaction compaction.cpp)
target_link_libraries(compaction PRIVATE sluice_engine)
