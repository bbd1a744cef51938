#include "core/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/error.hpp"

namespace centerburst {

Ranks::Ranks(Index own, Index count, AllGather all_gather)
    : own_(own), count_(count), all_gather_(std::move(all_gather)) {}

std::vector<std::string> Ranks::send(const std::string& message) const {
  std::vector<std::string> messages = count_ > 1 ? all_gather_(message) : std::vector{message};
  const auto has_failed = [](const std::string& from) { return from.front() != 0; };
  if (const auto first = std::ranges::find_if(messages, has_failed); first != messages.end()) {
    const std::string place = std::ranges::all_of(messages, has_failed)
                                  ? ""
                                  : fmt::format("rank {}: ", first - messages.begin());
    throw SharedError(static_cast<ErrorKind>(static_cast<unsigned char>(first->front())),
                      place + first->substr(1));
  }
  for (std::string& from : messages) from.erase(0, 1);
  return messages;
}

std::vector<std::string> Ranks::exchange(const std::string& bytes) const {
  return send('\0' + bytes);
}

void Ranks::meet() const { std::ignore = exchange(""); }

void Ranks::run_together(const std::function<void()>& work) const {
  if (count_ == 1) return work();
  std::string message(1, '\0');
  try {
    work();
  } catch (const SharedError&) {
    throw;
  } catch (const std::exception& thrown) {
    const Error error = as_error(thrown);
    message = static_cast<char>(error.kind()) + std::string(error.what());
  }
  // The others get this in whichever exchange they come to next.
  std::ignore = send(message);
}

}  // namespace centerburst
