// What the two helper programs of `verify` share.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "checker/finding.hpp"

namespace barrier_bench::internal {

/// A helper's main(). Prints the finding of `check`, which gets the arguments after the program's.
int run_helper(int argc, char** argv, Finding (*check)(const std::vector<std::string>&));

/// Runs `task` in a child process, which it ends with answer_parent(). Returns that answer, or
/// nothing if the child crashed or took over `limit`.
std::optional<std::string> ask_child(const std::function<void()>& task,
                                     std::chrono::milliseconds limit);
[[noreturn]] void answer_parent(std::string_view answer);

/// Like fork(), for a child that is killed when its parent ends.
int fork_dependent();

}  // namespace barrier_bench::internal
