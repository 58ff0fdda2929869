#include "checker/helper.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "barrier_bench/error.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

int pipe_to_parent = -1;

}  // namespace

int run_helper(int argc, char** argv, Finding (*check)(const std::vector<std::string>&)) {
  // A barrier may crash here without being wrong, which must leave no core file.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  Finding finding{Finding::Result::not_checked, {}};
  const std::string failure = failure_of([&] { finding = check({argv + 1, argv + argc}); });
  if (!failure.empty()) finding.detail = failure;
  std::ranges::replace(finding.detail, '\n', ' ');
  std::cout << '\n' << finding.result_name() << ':' << finding.detail << std::flush;
  // A plug-in's own destructors might print after that.
  _exit(0);
}

int fork_dependent() {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw Error("no further process can be started");
  if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) _exit(1);
  return child;
}

std::optional<std::string> ask_child(const std::function<void()>& task,
                                     std::chrono::milliseconds limit) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw Error("no further file can be opened");
  const pid_t child = fork_dependent();
  if (child == 0) {
    pipe_to_parent = ends[1];
    failure_of(task);
    _exit(1);
  }
  close(ends[1]);
  const ProgramEnd ended = await_process(child, ends[0], limit);
  return ended.status == 0 ? std::optional(ended.output) : std::nullopt;
}

void answer_parent(std::string_view answer) {
  _exit(write(pipe_to_parent, answer.data(), answer.size()) == std::ssize(answer) ? 0 : 1);
}

}  // namespace barrier_bench::internal
