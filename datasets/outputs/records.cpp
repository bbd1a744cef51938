#include "datasets/outputs/records.hpp"

#include "centerburst/version.hpp"
#include "core/overloaded.hpp"

namespace centerburst {

std::vector<TextRecord> provenance_records(const OutputContents& contents,
                                           const Provenance& provenance) {
  std::vector<TextRecord> records{
      {"version", std::string(version)},
      {"backend", provenance.backend},
      {"checks", provenance.checks},
      {"config", provenance.config},
      {"input_attributes", attributes_as_json(contents.attributes).text()}};
  if (!provenance.earlier_versions.empty())
    records.push_back({"earlier_versions", provenance.earlier_versions});
  records.push_back({"fingerprint", provenance.fingerprint});
  return records;
}

Json attributes_as_json(const std::vector<Attribute>& attributes) {
  const Overloaded as_json{[]<class T>(const std::vector<T>& list) { return Json::array_of(list); },
                           [](const auto& value) { return Json(value); }};
  std::vector<Json::Member> members;
  members.reserve(attributes.size());
  for (const auto& [name, value] : attributes)
    members.push_back({name, std::visit(as_json, value)});
  return Json::object(members);
}

}  // namespace centerburst
