// Debian compiles libyaml-cpp.a for programs, so it expects this variable of glibc within its own
// binary. Zero says that there may be other threads, which is always safe.

[[gnu::visibility("hidden")]] char single_threaded asm("__wrap___libc_single_threaded") = 0;
