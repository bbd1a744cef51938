#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "centerburst/error.hpp"
#include "core/index.hpp"

namespace centerburst {

/// The failure of a rank, which every rank now knows of.
class SharedError : public Error {
 public:
  using Error::Error;
};

/// The processes that work on one job. All of them make the same calls of `exchange`, in the same
/// order and on their main threads.
class Ranks {
 public:
  /// Gives every rank the bytes of all, in their order.
  using AllGather = std::function<std::vector<std::string>(const std::string&)>;

  /// This process alone.
  Ranks() = default;
  Ranks(Index own, Index count, AllGather all_gather);

  [[nodiscard]] Index own() const { return own_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] bool is_first() const { return own_ == 0; }

  /// Throws a SharedError if another rank has failed.
  [[nodiscard]] std::vector<std::string> exchange(const std::string& bytes) const;
  /// The same, with nothing to say.
  void meet() const;

  template <class Plain>
  [[nodiscard]] std::vector<Plain> exchange_values(const Plain& value) const {
    static_assert(std::is_trivially_copyable_v<Plain>);
    std::vector<Plain> values;
    for (const std::string& bytes : exchange({reinterpret_cast<const char*>(&value), sizeof value}))
      std::memcpy(&values.emplace_back(value), bytes.data(), sizeof value);
    return values;
  }

  /// Runs `work`. If that fails on any rank, all throw the first such rank's error.
  void run_together(const std::function<void()>& work) const;

 private:
  /// A message starts with a byte that is 0, or else the kind of the error whose text follows.
  [[nodiscard]] std::vector<std::string> send(const std::string& message) const;

  Index own_ = 0;
  Index count_ = 1;
  AllGather all_gather_;
};

}  // namespace centerburst
