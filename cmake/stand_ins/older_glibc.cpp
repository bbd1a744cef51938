// Only these functions would need a glibc after 2.34, which is that of Red Hat 9.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>

// The older versions give the same values, and differ in how they can report an overflow.
extern "C" double older_hypot(double x, double y);
extern "C" float older_hypotf(float x, float y);
asm(".symver older_hypot, hypot@GLIBC_2.2.5");
asm(".symver older_hypotf, hypotf@GLIBC_2.2.5");

double hypot_of_doubles(double x, double y) asm("__wrap_hypot");
double hypot_of_doubles(double x, double y) { return older_hypot(x, y); }

float hypot_of_floats(float x, float y) asm("__wrap_hypotf");
float hypot_of_floats(float x, float y) { return older_hypotf(x, y); }

// For std::random_device in libstdc++.a.
std::uint32_t random_bits() asm("__wrap_arc4random");
std::uint32_t random_bits() {
  std::uint32_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) std::abort();
  return bits;
}
