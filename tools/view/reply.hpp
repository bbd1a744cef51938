#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "pipeline/monitor.hpp"

namespace centerburst::view {

/// What follows the JSON of one message to the page.
class Payload {
 public:
  /// Returns where the array lies, as web/server.js looks for it.
  Json add(const std::vector<float>& values);
  /// For a payload that is nothing else.
  void set_text(std::string text) { bytes_ = std::move(text); }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// The answer to one request, as a stream of messages. Each has the lengths of its JSON and of its
/// payload in four bytes each, and then those two. Any thread may send.
class Reply {
 public:
  /// `write` returns false once the page has hung up, which cancels the work.
  explicit Reply(std::function<bool(std::string_view)> write);

  /// The JSON has one member, of that name. Nothing follows a `result` or an `error`.
  void send(std::string_view kind, const Json& contents, const Payload& payload = {});
  /// Only by writing does the server learn of a hang-up, so this is called every few milliseconds.
  void send_progress();
  void cancel() { is_cancelled_ = true; }

  [[nodiscard]] const Monitor& monitor() const { return monitor_; }

 private:
  std::function<bool(std::string_view)> write_;
  std::mutex writing_;
  bool has_ended_ = false;
  std::mutex noting_;
  std::string activity_;
  double fraction_ = 0;
  std::atomic<bool> is_cancelled_ = false;
  Monitor monitor_;
};

}  // namespace centerburst::view
