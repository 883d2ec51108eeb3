# Builds src/<name> as the library sluice_<name>. Other arguments go to target_link_libraries.
function(sluice_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  add_library(sluice_${name} STATIC ${sources})
  target_include_directories(sluice_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src
                                                   ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(sluice_${name} ${ARGN})
endfunction()

# GCC lets inlining grow a unit by a share of its size, or a small unit without bound. In a batch
# that would starve the loops over rows. Modules that have none compile sooner at a lower level.
function(sluice_tune_modules)
  cmake_parse_arguments(PARSE_ARGV 0 modules "" "" "FOR_ROWS;OTHERS")
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR SLUICE_SANITIZE OR NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  foreach(module IN LISTS modules_FOR_ROWS)
    target_compile_options(sluice_${module} PRIVATE --param=inline-unit-growth=100)
  endforeach()
  foreach(module IN LISTS modules_OTHERS)
    target_compile_options(sluice_${module} PRIVATE $<$<CONFIG:Release>:-O2>)
  endforeach()
endfunction()
