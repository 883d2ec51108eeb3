# wgpu-native with faults. What it does not define is found in the real library.
find_library(SLUICE_WGPU wgpu_native)
if(SLUICE_WGPU AND SLUICE_WEBGPU_INCLUDE)
  add_library(faulty_wgpu MODULE faulty_wgpu.cpp)
  set_target_properties(faulty_wgpu PROPERTIES CXX_VISIBILITY_PRESET default)
  target_include_directories(faulty_wgpu SYSTEM PRIVATE ${SLUICE_WEBGPU_INCLUDE})
  target_link_libraries(faulty_wgpu PRIVATE -Wl,--no-as-needed ${SLUICE_WGPU} ${CMAKE_DL_LIBS})
endif()

# An emulated CUDA driver, so that machines without a GPU run the real generated kernels.
find_file(SLUICE_NVRTC NAMES libnvrtc.so.13 libnvrtc.so.12 PATH_SUFFIXES lib lib64)
if(NOT SLUICE_NVRTC)
  message(WARNING "NVRTC was not found, so tests that need CUDA run only on a real GPU")
  return()
endif()

file(REAL_PATH ${SLUICE_NVRTC} nvrtc_file)
cmake_path(GET nvrtc_file FILENAME nvrtc_name)
set(cache $ENV{HOME}/.cache)
if(DEFINED ENV{XDG_CACHE_HOME})
  set(cache $ENV{XDG_CACHE_HOME})
endif()

add_library(emulated_cuda MODULE cache.cpp compiler.cpp driver.cpp workgroup.cpp)
set_target_properties(emulated_cuda PROPERTIES CXX_VISIBILITY_PRESET default)
target_link_libraries(emulated_cuda PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(
  emulated_cuda PRIVATE REAL_NVRTC="${SLUICE_NVRTC}" HOST_COMPILER="${CMAKE_CXX_COMPILER}"
                        INTRINSICS="${CMAKE_CURRENT_SOURCE_DIR}/intrinsics.inc"
                        NVRTC_NAME="${nvrtc_name}" KERNEL_CACHE="${cache}/sluice/kernels")
# Sanitizers do not follow its switches between stacks.
target_compile_options(emulated_cuda PRIVATE -fno-sanitize=all)
