#pragma once

#include <string>
#include <string_view>

#include "datasets/file.hpp"

namespace centerburst {

/// Writes small pieces one after the other, with few system calls and bounded memory.
class Appender {
 public:
  /// `file` must outlive this.
  explicit Appender(const File& file, Index offset = 0) : file_(file), offset_(offset) {}

  void append(std::string_view bytes) {
    pending_ += bytes;
    if (std::ssize(pending_) >= mebibyte) flush();
  }

  /// Must follow the last piece.
  void flush() {
    file_.write(offset_, pending_.data(), std::ssize(pending_));
    offset_ += std::ssize(pending_);
    pending_.clear();
  }

 private:
  const File& file_;
  Index offset_;
  std::string pending_;
};

}  // namespace centerburst
