#include "tools/view/reply.hpp"

#include <array>
#include <cstdint>
#include <utility>

namespace centerburst::view {

Json Payload::add(const std::vector<float>& values) {
  Json place = Json::array({bytes_.size() / sizeof(float), values.size()});
  bytes_.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  return place;
}

Reply::Reply(std::function<bool(std::string_view)> write)
    : write_(std::move(write)),
      monitor_{[this](std::string_view activity, double fraction) {
                 const std::scoped_lock lock(noting_);
                 activity_ = activity;
                 fraction_ = fraction;
               },
               &is_cancelled_} {}

void Reply::send(std::string_view kind, const Json& contents, const Payload& payload) {
  const std::string json = Json::object({{kind, contents}}).text();
  const std::array lengths{static_cast<std::uint32_t>(json.size()),
                           static_cast<std::uint32_t>(payload.bytes().size())};
  const std::string head =
      std::string(reinterpret_cast<const char*>(lengths.data()), sizeof lengths) + json;
  const std::scoped_lock lock(writing_);
  if (std::exchange(has_ended_, has_ended_ || kind == "result" || kind == "error")) return;
  if (!write_(head) || (!payload.bytes().empty() && !write_(payload.bytes()))) cancel();
}

void Reply::send_progress() {
  std::unique_lock lock(noting_);
  const Json progress = Json::object({{"activity", activity_}, {"fraction", fraction_}});
  lock.unlock();
  send("progress", progress);
}

}  // namespace centerburst::view
