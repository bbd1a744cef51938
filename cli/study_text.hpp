#pragma once

#include <string>

#include "tools/bench/pass_study.hpp"

namespace centerburst::cli {

std::string study_text(const PassStudy& study, Index cube_pixels);

}  // namespace centerburst::cli
