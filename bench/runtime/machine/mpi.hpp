// MPI for set-up and coordination.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {

inline void check_mpi(int code) {
  if (code != MPI_SUCCESS) throw Error::from_mpi(code);
}

/// Starts a nonblocking call, and calls `rest` until it is done. `start` is given the request, and
/// returns MPI's code.
template <class Start, class Rest = void (*)()>
void run_nonblocking(Start start, const Rest& rest = std::this_thread::yield) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(start(&request));
  for (int done = 0;; rest()) {
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    if (done != 0) return;
  }
}

/// Marks a communicator as barrier-bench's own. From then on it returns its errors, and may get
/// nonblocking collectives.
void make_ours(MPI_Comm communicator);
/// Whether make_ours() has marked the communicator.
bool is_ours(MPI_Comm communicator);

/// Runs a collective in the form that suits the communicator. MPICH's blocking calls spin through
/// whole time slices when ranks outnumber CPUs, so on our communicators it is nonblocking, and
/// yields. On a program's communicator that could cross the collectives which Open MPI starts for a
/// pending MPI_Comm_idup, so there it blocks.
template <class Blocking, class Nonblocking, class... Arguments>
void run_collective(MPI_Comm communicator, Blocking blocking, Nonblocking nonblocking,
                    Arguments... arguments) {
  if (!is_ours(communicator)) return check_mpi(blocking(arguments..., communicator));
  run_nonblocking(
      [&](MPI_Request* request) { return nonblocking(arguments..., communicator, request); });
}

// The standard ABI has neither MPI_Fint nor MPI_Comm_f2c.
#ifdef MPI_ABI_VERSION
using FortranHandle = int;
inline MPI_Comm from_fortran(int handle) { return MPI_Comm_fromint(handle); }
#else
using FortranHandle = MPI_Fint;
inline MPI_Comm from_fortran(MPI_Fint handle) { return MPI_Comm_f2c(handle); }
#endif

int rank_in(MPI_Comm communicator);
int size_of(MPI_Comm communicator);
bool is_inter(MPI_Comm communicator);
bool is_finalized();
/// Whether MPI_COMM_WORLD can be used. A program that uses only sessions has none.
bool has_world();
/// For each rank of `communicator`, its rank in `whole`, or MPI_UNDEFINED. An intercommunicator's
/// remote group follows its local one.
std::vector<int> members_of(MPI_Comm communicator, MPI_Comm whole);

/// A communicator of ours. It returns its errors, and frees itself.
class Communicator {
 public:
  Communicator() = default;
  Communicator(Communicator&& other) noexcept
      : handle_(std::exchange(other.handle_, MPI_COMM_NULL)) {}
  Communicator& operator=(Communicator&& other) noexcept;
  ~Communicator();

  static Communicator duplicate(MPI_Comm parent);
  /// The ranks that MPI puts on this one's node, in their order. Blocks: make few.
  static Communicator node_of(MPI_Comm parent);
  /// The ranks that give the same colour, in their order; nothing for MPI_UNDEFINED. Blocks: make
  /// few. Unlike duplicate(), it runs none of the parent's attribute callbacks.
  static Communicator split(MPI_Comm parent, int colour);
  /// The ranks of `other`, which is part of `parent`, with no call on `other`. Blocks, and is
  /// collective over those ranks alone. Calls that overlap in time need different tags.
  static Communicator like(MPI_Comm other, MPI_Comm parent, int tag);
  /// Works as like() does, for the given `ranks` of `parent`.
  static Communicator of_ranks(const std::vector<int>& ranks, MPI_Comm parent, int tag);
  static Communicator adopt(MPI_Comm handle) { return Communicator(handle); }

  [[nodiscard]] MPI_Comm get() const { return handle_; }
  explicit operator bool() const { return handle_ != MPI_COMM_NULL; }

 private:
  explicit Communicator(MPI_Comm handle);
  /// Frees `group`.
  static Communicator of_group(MPI_Group group, MPI_Comm parent, int tag);

  MPI_Comm handle_ = MPI_COMM_NULL;
};

/// A barrier for set-up, which is never timed.
void synchronize(MPI_Comm communicator);

/// Replaces each value by its maximum over the ranks, or what else `operation` makes of them.
void combine(MPI_Comm communicator, std::span<double> values, MPI_Op operation = MPI_MAX);
/// Combines one value from each rank.
double combined(MPI_Comm communicator, double mine, MPI_Op operation = MPI_MAX);

template <class Item>
std::string to_bytes(const std::vector<Item>& items) {
  static_assert(std::is_trivially_copyable_v<Item>);
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

template <class Item>
std::vector<Item> from_bytes(const std::string& bytes) {
  std::vector<Item> items(bytes.size() / sizeof(Item));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), bytes.size());
  return items;
}

/// An allgather of one plain record.
template <class Record>
std::vector<Record> one_from_each(MPI_Comm communicator, const Record& mine) {
  static_assert(std::is_trivially_copyable_v<Record>);
  std::vector<Record> all(size_of(communicator));
  constexpr int bytes = sizeof mine;
  run_collective(communicator, PMPI_Allgather, PMPI_Iallgather, &mine, bytes, MPI_BYTE, all.data(),
                 bytes, MPI_BYTE);
  return all;
}

/// A broadcast of one plain record from rank 0.
template <class Record>
Record from_first_rank(MPI_Comm communicator, Record mine) {
  static_assert(std::is_trivially_copyable_v<Record>);
  run_collective(communicator, PMPI_Bcast, PMPI_Ibcast, &mine, int{sizeof mine}, MPI_BYTE, 0);
  return mine;
}

/// Each rank's bytes on `root`, and nothing elsewhere.
std::vector<std::string> gather_on(int root, MPI_Comm communicator, const std::string& mine);

/// A text, and the rank that it came from.
struct Remark {
  int rank;
  std::string text;
};

/// Collective. Gives all ranks the text of the lowest rank whose text is not empty, if there is
/// one.
std::optional<Remark> first_remark(MPI_Comm communicator, std::string mine);

/// Throws the same Error on all ranks unless all give the same text, which is their `what`.
void require_same(MPI_Comm communicator, std::string_view what, const std::string& mine);

void send(MPI_Comm communicator, int receiver, int tag, const std::string& bytes = {});
std::string receive(MPI_Comm communicator, int sender, int tag);
/// The sender of a message that is there to be received, or MPI_PROC_NULL.
int probe(MPI_Comm communicator, int sender, int tag);

/// Runs a step that may fail on some ranks only, and then throws the same Error on all.
void together(MPI_Comm communicator, const std::function<void()>& step);

}  // namespace barrier_bench::internal
