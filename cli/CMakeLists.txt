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
install(TARGETS restore COMPONENT program)
