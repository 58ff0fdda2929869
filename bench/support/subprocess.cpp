#include "support/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {
namespace {

std::vector<char*> as_c_list(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) list[index] = words[index].data();
  return list;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> all;
  all.reserve(variables.size());
  for (const auto& [name, value] : variables) all.push_back(fmt::format("{}={}", name, value));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains({*entry, std::strcspn(*entry, "=")})) all.emplace_back(*entry);
  }
  return all;
}

}  // namespace

ProgramEnd run_program(const std::vector<std::string>& words, std::chrono::milliseconds limit,
                       const std::map<std::string, std::string>& variables) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error(std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  std::vector<std::string> arguments = words;
  std::vector<std::string> environment = environment_with(variables);
  pid_t child = 0;
  // This avoids fork(), which some MPI libraries cannot bear once they have registered memory.
  const int error = posix_spawnp(&child, words.front().c_str(), &actions, nullptr,
                                 as_c_list(arguments).data(), as_c_list(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error == 0) return await_process(child, ends[0], limit);
  close(ends[0]);
  throw Error(fmt::format("cannot start {}: {}", words.front(), std::strerror(error)));
}

ProgramEnd await_process(int process, int output, std::chrono::milliseconds limit) {
  // Time is counted in polls and not read from a clock, so that a suspended job is not taken to
  // have hung.
  constexpr std::chrono::milliseconds interval(50);
  ProgramEnd ended;
  std::array<char, 4096> buffer{};
  for (pollfd readable{output, POLLIN, 0};;) {
    if (limit.count() <= 0) {
      kill(process, SIGKILL);
      break;
    }
    if (poll(&readable, 1, interval.count()) <= 0) {
      limit -= interval;
      continue;
    }
    const ssize_t count = read(output, buffer.data(), buffer.size());
    if (count <= 0) break;
    ended.output.append(buffer.data(), count);
    // A barrier that prints in a loop must not fill the memory.
    if (ended.output.size() > (std::size_t{1} << 28)) limit = {};
  }
  close(output);
  int status = 0;
  if (waitpid(process, &status, 0) == process && WIFEXITED(status))
    ended.status = WEXITSTATUS(status);
  return ended;
}

}  // namespace barrier_bench::internal
