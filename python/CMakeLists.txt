find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The package is put together in the build folder, where PYTHONPATH finds it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/sluice)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOSTRIP ${sources})
target_link_libraries(_native PRIVATE sluice_cli)
target_compile_definitions(_native PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sluice
     sluice/*.py sluice/*.pyi sluice/py.typed)
foreach(file IN LISTS files)
  configure_file(sluice/${file} ${package}/${file} COPYONLY)
endforeach()

if(SKBUILD)
  # Beside PyArrow's wheel first, and else wherever the libraries were at the build.
  if(APPLE)
    set(origin @loader_path)
  else()
    set(origin $ORIGIN)
  endif()
  set_target_properties(_native PROPERTIES INSTALL_RPATH ${origin}/../pyarrow
                                           INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _native DESTINATION sluice)
endif()
