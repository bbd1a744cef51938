#include "tools/view/session.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>

#include "pipeline/config/tree.hpp"
#include "tools/view/questions.hpp"

namespace centerburst::view {
namespace {

constexpr int background_niceness = 5;

/// A request that is given up while it waits frees its thread.
std::unique_lock<std::timed_mutex> wait_for_turn(std::timed_mutex& turn, const Monitor& monitor) {
  std::unique_lock lock(turn, std::defer_lock);
  // By the system's clock, since ThreadSanitizer does not know the other kind of wait.
  while (!lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(5)))
    monitor.stop_if_cancelled();
  monitor.stop_if_cancelled();
  return lock;
}

}  // namespace

void Session::answer(std::string_view question, std::string request, Reply& reply) noexcept try {
  answer_or_throw(question, parse_tree(std::move(request), {"the request", {}}), reply);
} catch (const std::exception& thrown) {
  const Error error = as_error(thrown);
  reply.send("error", Json::object({{"message", error.what()},
                                    {"is_validation", error.kind() == ErrorKind::validation}}));
}

void Session::answer_or_throw(std::string_view question, const ConfigNode& request, Reply& reply) {
  if (question == "subject") return reply.send("result", subject_->describe());
  const ConfigNode recipe = request.child("recipe");
  const bool is_brief = question == "pixels" || question == "yaml";
  // A browser on the same cores is to draw meanwhile.
  if (!is_brief) setpriority(PRIO_PROCESS, gettid(), background_niceness);
  const auto turn = wait_for_turn(is_brief ? pixel_turn_ : cube_turn_, reply.monitor());
  if (question == "yaml") {
    Payload text;
    text.set_text(subject_->yaml(recipe, reply.monitor()));
    return reply.send("result", {}, text);
  }
  const std::shared_ptr<ShownCube> cube = subject_->cube(recipe, reply.monitor());
  if (question == "pixels") return answer_pixels(*cube, request, reply);
  if (question == "image") return answer_image(*cube, request, reply);
  if (question == "region") return answer_region(*cube, request, reply);
  if (question != "checks") request.reject("there is no such question.");
  reply.send("result", cube->check(reply.monitor()));
}

}  // namespace centerburst::view
