// The few words that the members of a team pass while they check a barrier.
#pragma once

#include <atomic>
#include <optional>

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {

/// One member's side.
class Mail {
 public:
  enum Notice { entering = 1, left };

  virtual ~Mail() = default;
  virtual void post(int receiver, Notice notice) = 0;
  virtual void await(int sender, Notice notice) = 0;
  /// A sender whose notice has come, and is yet to be awaited.
  virtual std::optional<int> peek(Notice notice) = 0;
};

class MailOfRanks final : public Mail {
 public:
  explicit MailOfRanks(MPI_Comm members) : members_(members) {}

  void post(int receiver, Notice notice) override { send(members_, receiver, notice); }
  void await(int sender, Notice notice) override { receive(members_, sender, notice); }
  std::optional<int> peek(Notice notice) override {
    const int sender = probe(members_, MPI_ANY_SOURCE, notice);
    return sender == MPI_PROC_NULL ? std::nullopt : std::optional(sender);
  }

 private:
  MPI_Comm members_;
};

class MailOfThreads final : public Mail {
 public:
  /// A team's counts of unread notices, by receiver, sender and kind.
  class Boxes {
   public:
    explicit Boxes(int members) : members_(members), counts_(std::size_t{2} * members * members) {}

    [[nodiscard]] int members() const { return members_; }
    std::atomic<int>& at(int receiver, int sender, Notice notice) {
      return counts_[(receiver * members_ + sender) * 2 + notice - entering];
    }

   private:
    int members_;
    std::vector<std::atomic<int>> counts_;
  };

  MailOfThreads(Boxes& boxes, int member) : boxes_(boxes), member_(member) {}

  void post(int receiver, Notice notice) override { ++boxes_.at(receiver, member_, notice); }
  void await(int sender, Notice notice) override {
    while (boxes_.at(member_, sender, notice) == 0) std::this_thread::yield();
    --boxes_.at(member_, sender, notice);
  }
  std::optional<int> peek(Notice notice) override {
    for (int sender = 0; sender < boxes_.members(); ++sender) {
      if (boxes_.at(member_, sender, notice) > 0) return sender;
    }
    return std::nullopt;
  }

 private:
  Boxes& boxes_;
  int member_;
};

}  // namespace barrier_bench::internal
