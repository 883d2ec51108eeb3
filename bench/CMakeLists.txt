foreach(program IN ITEMS read_floor submit_latency)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE sluice_gpu)
endforeach()
