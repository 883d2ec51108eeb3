file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
# Dialects are plain text. An API's other files need its header, and load its library at run time.
list(FILTER gpu_sources EXCLUDE REGEX "/src/gpu/(webgpu|opencl)/(adapters|api|builder|device)\\.cpp$")
add_library(sluice_gpu STATIC ${gpu_sources})
target_link_libraries(sluice_gpu PUBLIC sluice_physical)

# Kernels are given the text of the files that the host computes `ln` and its like with.
set(elementary_text "")
foreach(name IN ITEMS elementary_tables elementary)
  set(path ${PROJECT_SOURCE_DIR}/src/function/scalar/${name}.inc)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND elementary_text "${text}")
endforeach()
file(CONFIGURE OUTPUT elementary_text.cpp @ONLY CONTENT [[#include "gpu/c_syntax.h"
const std::string_view sluice::gpu::kElementaryText = R"text(@elementary_text@)text";
]])
target_sources(sluice_gpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/elementary_text.cpp)

function(sluice_gpu_api folder header)
  string(TOUPPER ${folder} name)
  find_path(SLUICE_${name}_INCLUDE ${header})
  if(NOT SLUICE_${name}_INCLUDE)
    message(WARNING "${header} was not found, so this build has no ${folder} back end")
    return()
  endif()
  foreach(file IN ITEMS adapters api device ${ARGN})
    target_sources(sluice_gpu PRIVATE ${PROJECT_SOURCE_DIR}/src/gpu/${folder}/${file}.cpp)
  endforeach()
  target_include_directories(sluice_gpu SYSTEM PRIVATE ${SLUICE_${name}_INCLUDE})
  target_compile_definitions(sluice_gpu PRIVATE SLUICE_WITH_${name})
endfunction()

if(NOT EMSCRIPTEN)
  sluice_gpu_api(webgpu wgpu.h)
  sluice_gpu_api(opencl CL/cl.h builder)
endif()
