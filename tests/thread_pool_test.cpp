#include "core/thread_pool.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

namespace centerburst {
namespace {

TEST(ThreadPools, KeepTheirThreadsAndLetTheCallerWork) {
  ThreadPool pool(4);
  std::vector<std::thread::id> first(4);
  std::vector<std::thread::id> second(4);
  pool.on_each_worker(4, [&](Index worker) { first[worker] = std::this_thread::get_id(); });
  pool.on_each_worker(3, [&](Index worker) { second[worker] = std::this_thread::get_id(); });
  EXPECT_EQ(std::set(first.begin(), first.end()).size(), 4);
  EXPECT_EQ(first[0], std::this_thread::get_id());
  first[3] = {};
  EXPECT_EQ(second, first);
}

TEST(ThreadPools, HandOnAnExceptionAndThenDoEachItemOnce) {
  ThreadPool pool(3);
  const auto fail_at_five = [](Index /*worker*/, Index item) {
    if (item == 5) throw std::range_error("five");
  };
  EXPECT_THROW(pool.for_each(100, fail_at_five), std::range_error);
  std::vector<int> visits(1000);
  pool.for_each(1000, [&](Index /*worker*/, Index item) { ++visits[item]; });
  EXPECT_EQ(visits, std::vector(1000, 1));
}

TEST(ThreadPools, StartTheirThreadsAgainInAForkedChild) {
  std::optional<ThreadPool> used(4);
  std::optional<ThreadPool> unused(4);
  const auto in_child = [&] {
    std::atomic<int> sum = 0;
    used->on_each_worker(4, [&](Index worker) { sum += static_cast<int>(worker); });
    used.reset();
    unused.reset();
    std::_Exit(sum);
  };
  EXPECT_EXIT(in_child(), testing::ExitedWithCode(6), "");
}

}  // namespace
}  // namespace centerburst
