# The library: what the public headers declare.
add_library(centerburst_library OBJECT)
centerburst_add_folders(centerburst_library cpp c)
target_link_libraries(centerburst_library PUBLIC centerburst_pipeline)

add_library(centerburst SHARED)
add_library(centerburst::centerburst ALIAS centerburst)
target_link_libraries(centerburst PRIVATE centerburst_library)
target_include_directories(centerburst INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(centerburst INTERFACE cxx_std_20)
target_link_options(centerburst PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(centerburst PROPERTIES
  VERSION ${PROJECT_VERSION}
  # Stays while the C interface only grows, so that compiled programs go on running.
  SOVERSION 0.1
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(centerburst-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/centerburst)
install(TARGETS centerburst EXPORT centerburst COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE COMPONENT library)
install(EXPORT centerburst NAMESPACE centerburst:: FILE centerburst-config.cmake
  DESTINATION ${package_folder} COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/centerburst-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)

install(DIRECTORY matlab DESTINATION ${CMAKE_INSTALL_DATADIR}/centerburst COMPONENT library)
if(NOT CENTERBURST_SANITIZE AND NOT SKBUILD)
  add_subdirectory(standalone)
endif()
if(CENTERBURST_PYTHON)
  add_subdirectory(python)
endif()
