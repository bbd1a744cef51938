#pragma once

/* Marks what the shared library offers. Everything else in it is hidden. */
#define CENTERBURST_API __attribute__((visibility("default")))
#define CENTERBURST_PRIVATE __attribute__((visibility("hidden")))
