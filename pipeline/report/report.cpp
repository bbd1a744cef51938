#include "pipeline/report/report.hpp"

namespace centerburst {
Report::Report(const OpenedInput&) {}
void Report::observe(const Batch&) {}
std::string Report::page(const Summary&) const { return {}; }
}  // namespace centerburst
