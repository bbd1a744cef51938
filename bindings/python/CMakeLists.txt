find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder})

nanobind_add_module(centerburst_python STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS)
centerburst_add_folders(centerburst_python .)
target_link_libraries(centerburst_python PRIVATE centerburst_library centerburst_tools)
target_link_options(centerburst_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(centerburst_python PROPERTIES
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  INSTALL_RPATH $ORIGIN/../${CENTERBURST_PYPI_CUDA_FOLDER})
# The tests import the package from the build folder.
set(package ${PROJECT_BINARY_DIR}/python/centerburst)
set_target_properties(centerburst_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS centerburst/*.py centerburst/*.pyi centerburst/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source ${sources})
  configure_file(${source} ${package}/ COPYONLY)
endforeach()

install(TARGETS centerburst_python LIBRARY DESTINATION centerburst COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${sources} DESTINATION centerburst COMPONENT python EXCLUDE_FROM_ALL)
