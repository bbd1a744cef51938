#pragma once

// All of the C++ interface. docs/embedding.md is its manual.

#include "centerburst/flags.hpp"
#include "centerburst/fourier.hpp"
#include "centerburst/live.hpp"
#include "centerburst/plan.hpp"
#include "centerburst/stages.hpp"
#include "centerburst/version.hpp"
