// A helper of `verify`: does a barrier heed `initial_value`? One that does not may hang or crash on
// words that start elsewhere than at zero, so that is not tried on the job's own ranks.
//
// Arguments: the barrier, a rank count, and its plug-in if it has one.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "checker/helper.hpp"
#include "checker/thread_team.hpp"
#include "checker/wrap_starts.hpp"
#include "runtime/catalogue/catalogue.hpp"
#include "runtime/catalogue/plugin_file.hpp"
#include "runtime/machine/mpi.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

using namespace std::chrono_literals;

/// Each rank is late in turn. Returns false if this one left before another had entered.
bool pass_episodes(ThreadTeam& team, int rank, std::span<std::atomic<int>> entered) {
  const int ranks = static_cast<int>(entered.size());
  for (int episode = 1; episode <= 2 * ranks + 1; ++episode) {
    if (episode % ranks == rank) std::this_thread::sleep_for(1ms);
    entered[rank] = episode;
    team.pass(rank, Form::whole);
    if (std::ranges::any_of(entered, [&](const auto& other) { return other < episode; }))
      return false;
  }
  return true;
}

/// The words after a few episodes from `initial_value`, or nothing if those went wrong.
std::optional<std::vector<std::uint32_t>> words_after(const AlgorithmSpec& spec, int ranks,
                                                      std::uint32_t initial_value,
                                                      std::chrono::milliseconds limit) {
  const auto on_processes = [&] {
    ThreadTeam team(std::vector(ranks, spec), {Wait::yield, initial_value});
    team.build();
    const std::span<std::byte> shared = map_shared_memory(ranks * sizeof(std::atomic<int>));
    const std::span entered(reinterpret_cast<std::atomic<int>*>(shared.data()), ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      if (fork_dependent() == 0) _exit(pass_episodes(team, rank, entered) ? 0 : 1);
    }
    for (int status = 0; wait(&status) > 0;) {
      if (status != 0) return;
    }
    answer_parent({reinterpret_cast<const char*>(team.memory().data()), team.memory().size()});
  };
  const std::optional<std::string> memory = ask_child(on_processes, limit);
  return memory ? std::optional(from_bytes<std::uint32_t>(*memory)) : std::nullopt;
}

/// Runs the barrier on words that start at zero and on words that start far from it, and compares
/// what it leaves in them.
Finding check(const std::vector<std::string>& arguments) {
  if (arguments.size() > 2) load_plugin(arguments[2]);
  const AlgorithmSpec spec = Catalogue().parse_one(arguments.at(0));
  const auto ranks = static_cast<int>(to_integer(arguments.at(1)).value());

  const auto start = std::chrono::steady_clock::now();
  const auto from_zero = words_after(spec, ranks, 0, 20s);
  if (!from_zero) throw Error("it does not run apart from the job, to be tried on other words");
  const auto limit = 500ms + 20 * std::chrono::duration_cast<std::chrono::milliseconds>(
                                      std::chrono::steady_clock::now() - start);
  const std::uint32_t far = wrap_starts(ranks).back().far;
  const auto from_far = words_after(spec, ranks, far, limit);

  // Passing is not enough: a barrier that only overwrites its words passes from any start, and
  // leaves the same values behind.
  bool heeds = false;
  for (std::size_t index = 0; from_far && index < from_far->size(); ++index)
    heeds = heeds || ((*from_far)[index] != (*from_zero)[index] && (*from_far)[index] != far);
  if (!heeds) throw Error("it takes its words to start at zero, and not at team.initial_value");
  return {Finding::Result::passed, {}};
}

}  // namespace
}  // namespace barrier_bench::internal

int main(int argc, char** argv) {
  return barrier_bench::internal::run_helper(argc, argv, barrier_bench::internal::check);
}
