#include "benchmark/plugins/toolchain.hpp"

#include <fmt/format.h>

#include "build_info.hpp"
#include "runtime/catalogue/catalogue.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

namespace fs = std::filesystem;

/// The file of our library, which has registered the first algorithm.
fs::path our_library() { return library_at(registered_algorithms().front()->registration); }

bool runs_from_checkout() {
  std::error_code missing;
  return fs::equivalent(our_library().parent_path(), build_info::built_library_folder, missing);
}

void append(std::vector<std::string>& words, std::string_view lines) {
  for (std::string& word : split(lines, '\n')) {
    if (!word.empty()) words.push_back(std::move(word));
  }
}

}  // namespace

fs::path headers_folder() {
  if (runs_from_checkout()) return build_info::source_headers_folder;
  return fs::weakly_canonical(our_library().parent_path() / build_info::library_to_headers);
}

fs::path helper_program(const std::string& name) {
  return our_library().parent_path() / (runs_from_checkout() ? "checker" : "barrier-bench") / name;
}

Toolchain toolchain_for(Purpose purpose) {
  Toolchain tools;
  append(tools.compile, build_info::compiler_command);
  tools.link = tools.compile;
  tools.link.emplace_back("-shared");
  append(tools.compile, build_info::plugin_compile_flags);
  tools.compile.insert(tools.compile.end(), {"-fPIC", "-I" + headers_folder().string()});
  if (purpose == Purpose::running) {
    tools.compile.emplace_back("-O2");
    tools.libraries = {our_library(), "-Wl,-rpath," + our_library().parent_path().string()};
  } else {
    // Hidden names give each copy of the plug-in static variables of its own.
    tools.compile.insert(tools.compile.end(), {"-O1", "-DBARRIER_BENCH_MODEL_CHECKER", "-w",
                                               "-fsanitize=thread", "-fvisibility=hidden"});
  }
  append(tools.libraries, build_info::plugin_link_flags);

  // A wrapper of conda's finds its compiler on the path, beside itself.
  const char* const path = std::getenv("PATH");
  tools.variables["PATH"] = fmt::format("{}:{}", path != nullptr ? path : "/usr/bin:/bin",
                                        fs::path(tools.link.front()).parent_path().string());
  std::vector<std::string> settings;
  append(settings, build_info::wrapper_variables);
  for (const std::string& setting : settings)
    tools.variables[setting.substr(0, setting.find('='))] = setting.substr(setting.find('=') + 1);
  return tools;
}

}  // namespace barrier_bench::internal
