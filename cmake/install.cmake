# One shared library, so that a program which links it needs none of Sluice's own dependencies.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(CONFIGURE OUTPUT library.cpp CONTENT "")
add_library(sluice_library SHARED ${PROJECT_BINARY_DIR}/library.cpp)
target_link_libraries(sluice_library PRIVATE sluice_engine)
set_property(TARGET sluice_library PROPERTY LINK_LIBRARY_OVERRIDE_sluice_engine WHOLE_ARCHIVE)
target_compile_features(sluice_library INTERFACE cxx_std_20)
target_sources(
  sluice_library INTERFACE FILE_SET HEADERS BASE_DIRS include
  FILES include/sluice/arrow_abi.h include/sluice/error.h include/sluice/names.h
        include/sluice/sluice.h)
set_target_properties(
  sluice_library PROPERTIES OUTPUT_NAME sluice EXPORT_NAME sluice VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH_USE_LINK_PATH ON)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/sluice)
install(TARGETS sluice_library EXPORT sluice FILE_SET HEADERS)
install(EXPORT sluice NAMESPACE sluice:: FILE sluiceConfig.cmake DESTINATION ${package})
write_basic_package_version_file(sluiceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/sluiceConfigVersion.cmake DESTINATION ${package})
if(SLUICE_CLI)
  set_target_properties(sluice PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS sluice)
  install(DIRECTORY ${SLUICE_DASHBOARD} DESTINATION share OPTIONAL)
endif()
if(TARGET sluice_arrow)
  set_target_properties(sluice_arrow PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS sluice_arrow LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
