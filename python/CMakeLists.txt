# A wheel for Python 3.12 or later keeps to the stable ABI, and so serves every later one.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The package is put together in the build folder, where PYTHONPATH finds it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/sluice)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS NOSTRIP ${sources})
target_link_libraries(_native PRIVATE sluice_cli)
target_compile_definitions(_native PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} SLUICE_ASKS_PYARROW ON)

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sluice
     sluice/*.py sluice/*.pyi sluice/py.typed)
foreach(file IN LISTS files)
  configure_file(sluice/${file} ${package}/${file} COPYONLY)
endforeach()
file(CREATE_LINK ${SLUICE_DASHBOARD} ${package}/sluice-dashboard SYMBOLIC)

if(SKBUILD)
  # NVRTC is looked for where NVIDIA's packages for CUDA 13 and 12 put it. Other libraries are
  # wherever they were at the build.
  if(LINUX)
    set(nvrtc $ORIGIN/../nvidia/cu13/lib $ORIGIN/../nvidia/cuda_nvrtc/lib)
  endif()
  set_target_properties(_native PROPERTIES INSTALL_RPATH "${nvrtc}" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _native DESTINATION sluice)
  install(DIRECTORY ${SLUICE_DASHBOARD} DESTINATION sluice OPTIONAL)
endif()
