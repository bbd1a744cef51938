add_executable(restore
  arguments.cpp
  commands.cpp
  main.cpp
  match_arguments.cpp
  side_output.cpp
  simulate_arguments.cpp
  study_text.cpp
  summary_text.cpp
  terminal.cpp)
target_link_libraries(restore PRIVATE centerburst_job CLI11::CLI11)
if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
endif()
install(TARGETS restore RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT program)
