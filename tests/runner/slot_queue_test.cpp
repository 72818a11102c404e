#include "runner/slot_queue.hpp"

#include <gtest/gtest.h>

#include <future>

#include "base/error.hpp"

namespace regraft::runner {
namespace {

class Slots : public testing::Test {
 protected:
  static SlotQueue::Request request_of(policy::Urgency urgency) {
    return {{{"gpu", 1}}, [urgency] { return urgency; }};
  }

  // Returns once it waits. When served, it notes its name and frees the slot.
  std::future<void> line_up(SlotQueue& queue, char name, policy::Urgency urgency,
                            const Cancel& cancel = {}) {
    const auto waits = std::make_shared<std::promise<void>>();
    auto served = std::async(std::launch::async, [=, this, &queue] {
      SlotQueue::Request request = request_of(urgency);
      request.on_wait = [waits] { waits->set_value(); };
      const SlotQueue::Slot slot = queue.wait(request, cancel);
      const std::scoped_lock lock(mutex_);
      order_ += name;
    });
    waits->get_future().wait();
    return served;
  }

  TempDir folder_;
  SlotQueue queue_{folder_.path()};
  std::optional<SlotQueue::Slot> held_ = queue_.wait(request_of({}), {});
  std::mutex mutex_;
  std::string order_;
};

TEST_F(Slots, GoInThePolicysOrder) {
  auto large = line_up(queue_, 'l', {false, 9});
  auto nearly_done = line_up(queue_, 'n', {false, 1});
  auto person = line_up(queue_, 'p', {true, 9});
  held_.reset();
  for (auto* waiter : {&large, &nearly_done, &person}) waiter->get();
  EXPECT_EQ(order_, "pnl");
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path() / "waiting"));
}

TEST_F(Slots, GoToAPersonInAnotherProcessFirst) {
  SlotQueue other(folder_.path());
  auto person = line_up(other, 'p', {true, 9});
  held_.reset();
  {
    const SlotQueue::Slot slot = queue_.wait(request_of({false, 1}), {});
    const std::scoped_lock lock(mutex_);
    order_ += 's';
  }
  person.get();
  EXPECT_EQ(order_, "ps");
}

TEST_F(Slots, OfASecondChoiceAreTakenOnlyAfterAWait) {
  SlotQueue::Request request = request_of({});
  request.runners.push_back({"never", 1, std::chrono::hours(1)});
  request.runners.push_back({"soon", 1, Duration(60)});
  const Stopwatch clock;
  EXPECT_EQ(queue_.wait(request, {}).runner, "soon");
  EXPECT_GE(clock.elapsed(), Duration(60));
}

TEST_F(Slots, AreNotKeptForAWaiterThatHasGone) {
  SlotQueue other(folder_.path());
  const Cancel cancel;
  auto person = line_up(other, 'p', {true, 9}, cancel);
  const Path dead = folder_.path() / "waiting/dead";
  std::filesystem::copy(*std::filesystem::directory_iterator(dead.parent_path()),
                        folder_.path() / "dead");
  cancel.request();
  EXPECT_THROW(person.get(), Error);
  std::filesystem::rename(folder_.path() / "dead", dead);
  std::filesystem::last_write_time(
      dead, std::filesystem::last_write_time(dead) - std::chrono::minutes(1));
  write_file(folder_.path() / "waiting/damaged", "\xff");
  held_.reset();

  SlotQueue::Request request = request_of({false, 1});
  request.on_wait = [] { throw external_error("it had to wait"); };
  EXPECT_EQ(queue_.wait(request, {}).runner, "gpu");
}

}  // namespace
}  // namespace regraft::runner
