#include "checker/model_run.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>
#include <fstream>
#include <numeric>

#include "checker/helper.hpp"
#include "checker/instrumentation.hpp"
#include "runtime/catalogue/catalogue.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// A child's answer begins with one of these.
constexpr char outcome_mark = 'o';
constexpr char refusal_mark = 'r';
constexpr char bypass_mark = 'b';

/// Loads a copy of the plug-in, since a second dlopen() of one file would share its static data.
void load_copy(const std::string& plugin) {
  const std::string copy = fmt::format("/proc/self/fd/{}", memfd_create("plug-in", 0));
  std::ofstream(copy, std::ios::binary) << std::ifstream(plugin, std::ios::binary).rdbuf();
  // Symbols are bound lazily, so that a function which the checker lacks costs only the barriers
  // that call it.
  if (dlopen(copy.c_str(), RTLD_LAZY) == nullptr) throw Error(dlerror());
}

/// Runs `step`. If that throws, the child ends, and its answer is `mark` and the error.
void end_on_failure(char mark, const std::function<void()>& step) {
  if (const std::string failure = failure_of(step); !failure.empty()) answer_parent(mark + failure);
}

/// Presents a team of threads and their barrier to the model checker.
class TeamUnderTest final : public model::Subject {
 public:
  TeamUnderTest(ThreadTeam& team, Form form) : team_(team), form_(form) {}

  void set_up() override {
    end_on_failure(refusal_mark, [&] { team_.build(); });
  }
  void wait(int rank) override {
    end_on_failure(bypass_mark, [&] { team_.pass(rank, form_); });
  }
  void tear_down() override { team_.destroy(); }

 private:
  ThreadTeam& team_;
  Form form_;
};

/// The child's task: runs the model checker, and sends the outcome to the parent.
void explore_and_answer(const std::vector<AlgorithmSpec>& by_rank, const SearchSetting& setting,
                        std::span<const model::Ordering> strengthened) {
  std::optional<ThreadTeam> team;
  end_on_failure(refusal_mark, [&] {
    team.emplace(std::vector(by_rank.begin(), by_rank.begin() + setting.ranks), setting.team);
  });
  const std::vector<int> per_rank = by_rank.front().words_on(team.value().locality()).per_rank;
  const int words = std::reduce(per_rank.begin(), per_rank.end());
  if (2 * words > model::most_words)
    answer_parent(fmt::format("{}it has over {} words", bypass_mark, model::most_words / 2));
  model::watch_for_bypasses(team.value().memory(), [](const char* cause) {
    answer_parent(bypass_mark + std::string(cause));
  });
  TeamUnderTest subject(team.value(), setting.form);
  const model::Outcome outcome = model::explore(subject, {.ranks = setting.ranks,
                                                          .episodes = setting.episodes,
                                                          .interleavings = setting.interleavings,
                                                          .strengthened = strengthened});
  // The outcome's file names are pointers into code that the parent has loaded at the same
  // addresses.
  answer_parent(outcome_mark +
                std::string(reinterpret_cast<const char*>(&outcome), sizeof outcome));
}

}  // namespace

std::vector<AlgorithmSpec> load_for_each_rank(const std::string& name, const std::string& plugin) {
  if (!plugin.empty()) load_copy(plugin);
  std::vector by_rank(model::most_ranks, Catalogue().parse_one(name));
  for (std::size_t rank = 1; rank < by_rank.size() && !plugin.empty(); ++rank) {
    load_copy(plugin);
    for (const auto& algorithm : registered_algorithms()) {
      if (algorithm->name == by_rank.front().algorithm->name) by_rank[rank].algorithm = algorithm;
    }
  }
  return by_rank;
}

model::Outcome run_model(const std::vector<AlgorithmSpec>& by_rank, const SearchSetting& setting,
                         std::span<const model::Ordering> strengthened) {
  const std::optional<std::string> answer = ask_child(
      [&] { explore_and_answer(by_rank, setting, strengthened); }, std::chrono::seconds(15));
  if (!answer || answer->empty())
    throw Error(
        "it crashed or stood still there, as one does that calls MPI or waits in its own way");
  if (answer->front() == refusal_mark) throw Refused(answer->substr(1));
  if (answer->front() == bypass_mark) throw Error(answer->substr(1));
  model::Outcome outcome;
  std::memcpy(&outcome, answer->data() + 1, sizeof outcome);
  if (outcome.verdict == model::Verdict::too_long)
    throw Error("an episode takes it too many steps");
  return outcome;
}

}  // namespace barrier_bench::internal
