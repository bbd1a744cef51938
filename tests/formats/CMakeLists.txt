# The parsers of files.
target_sources(centerburst_tests PRIVATE attributes_test.cpp mapped_file_test.cpp parser_test.cpp specimens.cpp)
# scripts/fuzz.sh links this with clang's libFuzzer. Compiling it here keeps it in step.
add_library(centerburst_fuzz_target OBJECT fuzz_target.cpp)
target_link_libraries(centerburst_fuzz_target PRIVATE centerburst_core)
