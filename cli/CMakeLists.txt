add_executable(restore
  arguments.cpp
  campaign_text.cpp
  commands.cpp
  launch.cpp
  main.cpp
  match_arguments.cpp
  restore_command.cpp
  side_output.cpp
  simulate_arguments.cpp
  study_text.cpp
  summary_text.cpp
  terminal.cpp)
target_link_libraries(restore PRIVATE centerburst_job CLI11::CLI11 ${CMAKE_DL_LIBS})
# Otherwise CMake pads the search path with empty entries, which stand for the working directory.
set_target_properties(restore PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
endif()
install(TARGETS restore RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT program)
install(FILES ${PROJECT_SOURCE_DIR}/configs/schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/centerburst)

set(module_folder ${CMAKE_INSTALL_LIBDIR}/centerburst)
file(RELATIVE_PATH from_program /${CMAKE_INSTALL_BINDIR} /${module_folder})
set_source_files_properties(launch.cpp PROPERTIES COMPILE_DEFINITIONS CENTERBURST_MODULE_FOLDER="${from_program}")
if(CENTERBURST_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(CENTERBURST_MPI AND MPI_FOUND)
  add_library(centerburst_mpi MODULE mpi_module.cpp)
  target_link_libraries(centerburst_mpi PRIVATE centerburst_core MPI::MPI_C)
  target_link_options(centerburst_mpi PRIVATE LINKER:--no-undefined)
  target_compile_definitions(centerburst_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  set_target_properties(centerburst_mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(restore centerburst_mpi)
  install(TARGETS centerburst_mpi LIBRARY DESTINATION ${module_folder} COMPONENT program)
endif()
