#include "runtime/catalogue/plugin_file.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "runtime/catalogue/catalogue.hpp"

namespace barrier_bench::internal {
namespace {

/// dlopen maps a file without asking how long it is, so a cut-off one would end in SIGBUS.
void require_whole_library(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) throw Error("there is no such file");
  if (std::filesystem::is_empty(path)) throw Error("the file is empty");
  ElfW(Ehdr) header{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  const bool is_elf =
      std::string_view(reinterpret_cast<const char*>(header.e_ident), SELFMAG) == ELFMAG;
  const std::size_t end = header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize;
  if (is_elf && std::filesystem::file_size(path) < end) throw Error("the file is cut short");
}

/// Refuses a plug-in that was linked against another release of our library, which the loader would
/// bring in beside this one.
void require_our_soname(const std::filesystem::path& path) {
  constexpr std::string_view stem = "libbarrier_bench.so.";
  const std::string ours = fmt::format("{}{}", stem, PluginInterface().version);
  std::ifstream file(path, std::ios::binary);
  for (std::string text; std::getline(file, text, '\0');) {
    if (text.starts_with(stem) && text != ours)
      throw Error(fmt::format("it needs {:.40}, and this is {}; rebuild it", text, ours));
  }
}

void open_library(const std::string& file, const std::string& source) {
  if (is_source(file)) {
    throw Error(
        "a program takes only a built plug-in. A run of barrier-bench with this source "
        "builds it, and ends with the command that names the built file");
  }
  // The path is made absolute, or dlopen would search the library path for a bare name.
  const std::filesystem::path path = std::filesystem::absolute(file);
  require_whole_library(path);
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) return;
  require_our_soname(path);
  const std::size_t before = registered_algorithms().size();
  plugin_being_loaded() = {path.lexically_normal(), source};
  void* const plugin = dlopen(path.c_str(), RTLD_NOW);
  plugin_being_loaded() = {};
  if (plugin == nullptr) {
    throw Error(
        fmt::format("{}. If it was built for another barrier-bench, rebuild it", dlerror()));
  }
  const void* const its_mpi = dlsym(plugin, "PMPI_Comm_rank");
  if (its_mpi != nullptr && its_mpi != dlsym(RTLD_DEFAULT, "PMPI_Comm_rank")) {
    throw Error("it was built with another MPI library; rebuild it");
  }
  if (registered_algorithms().size() == before) {
    throw Error("it adds no algorithm; define a RegisterSchedule or a RegisterBarrier in it");
  }
}

}  // namespace

bool is_source(const std::filesystem::path& file) {
  constexpr std::array extensions{".cpp", ".cc", ".cxx", ".c++", ".C"};
  return std::ranges::count(extensions, file.extension()) > 0;
}

void load_plugin(const std::string& file, const std::string& source) {
  try {
    open_library(file, source);
    std::ignore = Catalogue();  // Checks what it declared.
  } catch (const std::exception& error) {
    throw Error(fmt::format("cannot load the plug-in '{}': {}", source.empty() ? file : source,
                            error.what()));
  }
}

}  // namespace barrier_bench::internal
