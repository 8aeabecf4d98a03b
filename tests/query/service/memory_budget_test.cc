#include "query/service/memory_budget.h"

#include <atomic>
#include <future>
#include <random>
#include <thread>

#include "tests/support/testing.h"

namespace tracezoom {
namespace {

using Reservation = MemoryBudget::Reservation;

// 1,200 for large reservations, and 400 for those of up to 100.
constexpr size_t kBudgetBytes = 1600;

bool NeverAbandoned() { return false; }

void AwaitQueueOf(const MemoryBudget& budget, size_t length) {
  while (budget.waiting_requests() != length) std::this_thread::yield();
}

TEST(MemoryBudget, RefusesAtOnceWhatCouldNeverFit) {
  MemoryBudget budget(kBudgetBytes);
  Reservation reservation(budget);
  EXPECT_THAT(reservation.Resize(1201, NeverAbandoned), FailsWith("--query_memory_mb"));
  EXPECT_OK(reservation.Resize(1200, NeverAbandoned));
  EXPECT_EQ(budget.used_bytes(), 1200);
}

TEST(MemoryBudget, LargeOnesWaitInOrderAndSmallOnesPassThem) {
  MemoryBudget budget(kBudgetBytes);
  auto held = std::make_unique<Reservation>(budget);
  Must(held->Resize(1000, NeverAbandoned));
  Reservation first(budget);
  Reservation second(budget);
  auto first_wait = std::async([&] { return first.Resize(600, NeverAbandoned); });
  AwaitQueueOf(budget, 1);
  auto second_wait = std::async([&] { return second.Resize(150, NeverAbandoned); });  // It fits.
  AwaitQueueOf(budget, 2);

  Reservation small(budget);
  EXPECT_OK(small.Resize(100, NeverAbandoned));
  EXPECT_OK(held->Resize(900, NeverAbandoned));  // Shrinking goes through no queue.
  EXPECT_EQ(budget.used_bytes(), 1000);
  EXPECT_TRUE(absl::IsResourceExhausted(Reservation(budget).ResizeNow(200)));

  held = nullptr;
  EXPECT_OK(first_wait.get());
  EXPECT_OK(second_wait.get());
  EXPECT_EQ(budget.used_bytes(), 850);
}

TEST(MemoryBudget, AReservationGrowsOnlyWithinItsLane) {
  MemoryBudget budget(kBudgetBytes);
  Reservation small(budget);
  Must(small.Resize(40, NeverAbandoned));
  EXPECT_TRUE(small.TryGrow(60));
  EXPECT_FALSE(small.TryGrow(1));
  Reservation large(budget);
  Must(large.Resize(1000, NeverAbandoned));
  EXPECT_FALSE(large.TryGrow(201));
  EXPECT_TRUE(large.TryGrow(200));
  EXPECT_EQ(budget.used_bytes(), 1300);
}

TEST(MemoryBudget, AnAbandonedRequestLeavesTheQueue) {
  MemoryBudget budget(kBudgetBytes);
  Reservation held(budget);
  Must(held.Resize(1200, NeverAbandoned));
  std::atomic<bool> has_gone = false;
  auto wait =
      std::async([&] { return Reservation(budget).Resize(500, [&] { return has_gone.load(); }); });
  AwaitQueueOf(budget, 1);
  has_gone = true;
  EXPECT_TRUE(absl::IsCancelled(wait.get()));
  EXPECT_EQ(budget.waiting_requests(), 0);
  EXPECT_EQ(budget.used_bytes(), 1200);
}

TEST(MemoryBudget, RandomRequestsAllFinishWithinIt) {
  MemoryBudget budget(kBudgetBytes);
  std::atomic<size_t> in_use = 0;
  const auto ask = [&](uint64_t seed) {
    std::mt19937_64 random(seed);
    for (int request = 0; request < 100; ++request) {
      Reservation reservation(budget);
      for (uint64_t changes = 1 + random() % 3; changes > 0; --changes) {
        const size_t bytes = random() % (random() % 2 == 0 ? 100 : 1200);
        EXPECT_OK(reservation.Resize(bytes, NeverAbandoned));
        EXPECT_LE(in_use += bytes, kBudgetBytes);
        std::this_thread::yield();
        in_use -= bytes;
      }
    }
  };
  {
    std::vector<std::jthread> clients(8);
    for (size_t seed = 0; seed < clients.size(); ++seed) clients[seed] = std::jthread(ask, seed);
  }
  EXPECT_EQ(budget.used_bytes(), 0);
}

}  // namespace
}  // namespace tracezoom
