// A legal MPI program that its one argument, a seed, makes up. All ranks draw the same steps. It
// ends with an error if a barrier lets a rank out early, and prints a digest of all that it
// received.
#include <algorithm>
#include <list>
#include <random>
#include <string>
#include <vector>

#include "program.hpp"

namespace {

/// What one thread does with a communicator that it is given, and with those that it derives.
class Steps {
 public:
  Steps(unsigned long seed, MPI_Comm given) : random_(seed), live_{given} {}

  unsigned long take(int count, bool with_threads) {
    for (; count > 0; --count) step(with_threads);
    complete_requests();
    // Some are left for the end of MPI.
    while (live_.size() > 1 && below(4) > 0) free(live_.size() - 1);
    return digest_;
  }

 private:
  struct Pending {
    MPI_Request request = MPI_REQUEST_NULL;
    long value = 0;
  };

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  void note(unsigned long value) { digest_ = (digest_ * 1000003) + value; }
  Pending& start(long value) { return pending_.emplace_back(MPI_REQUEST_NULL, value); }

  void step(bool with_threads) {
    const std::size_t index = below(live_.size());
    MPI_Comm chosen = live_[index];
    const int count = below(3) == 0 ? below(80) : below(6);
    const int late = below(60) % size_of(chosen);
    switch (below(14)) {
      case 0:
        return live_.push_back(duplicate(chosen));
      case 1:
        return duplicate_behind_barriers(chosen, count);
      case 2:
        return split(chosen);
      case 3:
        return free(index);
      case 4:
        return exchange(chosen), free(index);
      case 5:
        return exchange(chosen);
      case 6:
        return start_collective(chosen);
      case 7:
        return complete_requests();
      case 8:
        return with_threads ? run_threads(chosen) : barriers(chosen, count);
      case 9:
        return checked_barrier(chosen, late, 200us);
      case 10:
        return grid(chosen, count);
      case 11:
        return probe_behind_barrier(chosen, count);
      default:
        return barriers(chosen, count);
    }
  }

  /// With nothing but barriers meanwhile, since Open MPI 5 gets more than that wrong by itself.
  void duplicate_behind_barriers(MPI_Comm original, int count) {
    complete_requests();
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(original, &live_.emplace_back(), &request);
    barriers(original, count);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

  void split(MPI_Comm whole) {
    std::mt19937 mine(random_() + rank_in(whole));
    const bool stays_whole = below(3) > 0;
    const auto colour = static_cast<int>(stays_whole ? 0 : mine() % 2);
    MPI_Comm_split(whole, colour, static_cast<int>(mine() % 9), &live_.emplace_back());
    note(rank_in(live_.back()));
  }

  /// Rows and columns, whose barriers come in turn.
  void grid(MPI_Comm whole, int count) {
    const int width = 1 + below(2);
    for (const int colour : {rank_in(whole) / width, rank_in(whole) % width})
      MPI_Comm_split(whole, colour, 0, &live_.emplace_back());
    for (; count > 0; --count) {
      barriers(live_[live_.size() - 2], 1);
      barriers(live_.back(), 1);
    }
  }

  /// On a communicator of its own, where no pending receive takes the message.
  void probe_behind_barrier(MPI_Comm original, int count) {
    MPI_Comm ring = live_.emplace_back(duplicate(original));
    barriers(ring, count);
    long value = below(1000);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(&value, 1, MPI_LONG, (rank_in(ring) + 1) % size_of(ring), 0, ring, &request);
    barriers(ring, 1);
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, ring, &found, MPI_STATUS_IGNORE);
    if (found == 0) std::fputs("a probe found nothing\n", stderr);
    long received = 0;
    MPI_Recv(&received, 1, MPI_LONG, MPI_ANY_SOURCE, 0, ring, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    note(received);
  }

  void free(std::size_t index) {
    if (index == 0) return;
    // A callback may come as late as the last request's end, and then may call no MPI.
    if (below(3) == 0 && pending_.empty())
      when_freed(live_[index],
                 [](MPI_Comm freed, int, void*, void*) { return MPI_Barrier(freed); });
    // Open MPI 5 crashes by itself on a collective that outlives its communicator.
    if (has_collective_) complete_requests();
    MPI_Comm_free(&live_[index]);
    live_.erase(live_.begin() + static_cast<long>(index));
  }

  void exchange(MPI_Comm ring) {
    const int next = (rank_in(ring) + 1) % size_of(ring);
    Pending& in = start(0);
    Pending& out = start(below(1000) + rank_in(ring));
    MPI_Irecv(&in.value, 1, MPI_LONG, MPI_ANY_SOURCE, MPI_ANY_TAG, ring, &in.request);
    MPI_Issend(&out.value, 1, MPI_LONG, next, 0, ring, &out.request);
  }

  void start_collective(MPI_Comm communicator) {
    has_collective_ = true;
    auto& [request, value] = start(below(1000) + rank_in(communicator));
    switch (below(3)) {
      case 0:
        MPI_Ibarrier(communicator, &request);
        break;
      case 1:
        MPI_Ibcast(&value, 1, MPI_LONG, 0, communicator, &request);
        break;
      default:
        MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, MPI_SUM, communicator, &request);
    }
  }

  void complete_requests() {
    for (auto& [request, value] : pending_) {
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      note(value);
    }
    pending_.clear();
    has_collective_ = false;
  }

  void run_threads(MPI_Comm original) {
    std::array copies{duplicate(original), duplicate(original)};
    Steps other(random_(), copies[0]);
    unsigned long others_digest = 0;
    std::thread thread([&] { others_digest = other.take(4, false); });
    note(Steps(random_(), copies[1]).take(4, false));
    thread.join();
    note(others_digest);
    live_.insert(live_.end(), copies.begin(), copies.end());
  }

  std::mt19937 random_;
  std::vector<MPI_Comm> live_;
  std::list<Pending> pending_;
  bool has_collective_ = false;
  unsigned long digest_ = 0;
};

// NOLINTNEXTLINE(bugprone-random-generator-seed, cert-msc51-cpp): main() seeds it.
std::mt19937 outline;
unsigned long digest = 0;
int own_rank = 0;

bool one_in(unsigned count) { return outline() % count == 0; }

void play(MPI_Comm communicator, bool with_threads = false) {
  own_rank = rank_in(communicator);
  digest ^= Steps(outline(), communicator).take(25, with_threads);
}

void play_in_session() {
#ifdef HAS_SESSIONS
  Session session;
  play(session.all);
  if (one_in(2)) MPI_Comm_free(&session.all);
  session.end();
#endif
}

void print_digest() {
  std::fputs((std::to_string(own_rank) + ": " + std::to_string(digest) + "\n").c_str(), stdout);
  std::fflush(stdout);
}

void end_world() {
  play(MPI_COMM_WORLD);
  MPI_Finalize();
  print_digest();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  outline.seed(std::stoul(argv[1]));
  if (one_in(6)) {
    play_in_session();
    if (one_in(2) && can_start_twice) play_in_session();
    print_digest();
    return 0;
  }
  const bool ends_in_handler = one_in(3);
  const bool with_threads = one_in(4);
  start_mpi(with_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
            ends_in_handler ? end_world : nullptr);
  if (one_in(3))
    when_freed(MPI_COMM_SELF,
               [](MPI_Comm, int, void*, void*) -> int { return barriers(), MPI_SUCCESS; });
  play(MPI_COMM_WORLD, with_threads);
  if (one_in(4)) play_in_session();
  if (!ends_in_handler) end_world();
}
