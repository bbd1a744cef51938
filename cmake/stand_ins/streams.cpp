// Debian compiles the archives of HDF5 and libtiff for programs, so they expect the standard
// streams' variables within their own binary. These are copies of glibc's.

#include <cstdio>

extern std::FILE* real_input asm("__real_stdin");
extern std::FILE* real_output asm("__real_stdout");
extern std::FILE* real_errors asm("__real_stderr");

std::FILE* own_input asm("__wrap_stdin");
std::FILE* own_output asm("__wrap_stdout");
std::FILE* own_errors asm("__wrap_stderr");

namespace {

// The earliest priority, since the C++ library's initialisation reads them too.
[[gnu::constructor(101)]] void copy_streams() {
  own_input = real_input;
  own_output = real_output;
  own_errors = real_errors;
}

}  // namespace
