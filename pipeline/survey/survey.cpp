#include "pipeline/survey/survey.hpp"

namespace centerburst {
Inspection inspect_file(const SurveyRequest&) { return {}; }
std::string initial_config(const SurveyRequest&) { return {}; }
}  // namespace centerburst
