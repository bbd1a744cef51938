#pragma once

#include <mutex>

#include "tools/view/subject.hpp"

namespace centerburst::view {

/// Answers the requests of any number of pages, from any thread. Questions about a few pixels take
/// turns, and so do those about the whole cube, which bounds the memory.
class Session {
 public:
  explicit Session(std::unique_ptr<Subject> subject) : subject_(std::move(subject)) {}

  /// `request` is JSON. The calling thread may lose priority for good. The last message is `result`
  /// or `error`.
  void answer(std::string_view question, std::string request, Reply& reply) noexcept;

 private:
  void answer_or_throw(std::string_view question, const ConfigNode& request, Reply& reply);

  std::unique_ptr<Subject> subject_;
  std::timed_mutex pixel_turn_;
  std::timed_mutex cube_turn_;
};

}  // namespace centerburst::view
