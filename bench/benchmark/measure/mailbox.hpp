// The notices that the members of a team send to a late one while they check a barrier.
#pragma once

#include <optional>

#include "benchmark/launch/control_block.hpp"
#include "runtime/machine/seating.hpp"

namespace barrier_bench::internal {

/// One member's end of the notices.
class Mailbox {
 public:
  enum Notice { entering = 1, left };

  virtual ~Mailbox() = default;
  virtual void post(int receiver, Notice notice) = 0;
  /// Returns once all other members have posted this notice to this member.
  virtual void await_all(Notice notice) = 0;
  /// A sender whose notice has come, and is yet to be awaited.
  virtual std::optional<int> peek(Notice notice) = 0;
};

/// Notices in shared memory, for the ranks or threads of one node. Messages would have each rank
/// connect to all others.
class MailboxInMemory final : public Mailbox {
 public:
  /// A member that waits calls `progress`, since the others' barrier may need that of it.
  MailboxInMemory(ControlBlock control_block, const Seating& team, int member,
                  std::function<void()> progress)
      : control_block_(control_block),
        team_(team),
        member_(member),
        progress_(std::move(progress)) {}

  void post(int receiver, Notice notice) override {
    ControlBlock::Inbox& inbox = inbox_of(receiver, notice);
    inbox.latest_sender = member_;
    ++inbox.count;
  }
  void await_all(Notice notice) override {
    ControlBlock::Inbox& inbox = inbox_of(member_, notice);
    for (; inbox.count < team_.size() - 1; std::this_thread::yield()) progress_();
    inbox.count -= team_.size() - 1;
  }
  std::optional<int> peek(Notice notice) override {
    progress_();
    const ControlBlock::Inbox& inbox = inbox_of(member_, notice);
    return inbox.count > 0 ? std::optional<int>(inbox.latest_sender) : std::nullopt;
  }

 private:
  [[nodiscard]] ControlBlock::Inbox& inbox_of(int member, Notice notice) const {
    return control_block_[team_.ranks[member]].inboxes.at(notice - entering);
  }

  ControlBlock control_block_;
  const Seating& team_;
  int member_;
  std::function<void()> progress_;
};

class MailboxAcrossNodes final : public Mailbox {
 public:
  explicit MailboxAcrossNodes(MPI_Comm members) : members_(members) {}

  void post(int receiver, Notice notice) override { send(members_, receiver, notice); }
  void await_all(Notice notice) override {
    for (int sender = 0; sender < size_of(members_); ++sender) {
      if (sender != rank_in(members_)) receive(members_, sender, notice);
    }
  }
  std::optional<int> peek(Notice notice) override {
    const int sender = probe(members_, MPI_ANY_SOURCE, notice);
    return sender == MPI_PROC_NULL ? std::nullopt : std::optional(sender);
  }

 private:
  MPI_Comm members_;
};

}  // namespace barrier_bench::internal
