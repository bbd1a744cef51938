#include "stages/registry.hpp"

#include <algorithm>
#include <type_traits>

namespace centerburst {
namespace {

template <class... Typed>
std::vector<StageType> describe_all(std::type_identity<std::variant<Typed...>> /*list*/) {
  return {describe_stage<Typed>()...};
}

}  // namespace

const std::vector<StageType>& stage_types() {
  static const std::vector<StageType> types = describe_all(std::type_identity<stage::Any>());
  return types;
}

const StageType* find_stage_type(std::string_view name) {
  const auto found = std::ranges::find(stage_types(), name, &StageType::name);
  return found != stage_types().end() ? &*found : nullptr;
}

}  // namespace centerburst
