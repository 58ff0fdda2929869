#include "benchmark/plugins/loaded_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>

#include <algorithm>
#include <span>

#include "support/files.hpp"

namespace barrier_bench::internal {
namespace {

/// The linker's build id, read from memory, so that it is that of the running code even if its file
/// has been replaced.
std::string build_id_of(const dl_phdr_info& object) {
  for (const ElfW(Phdr) & segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const std::size_t alignment = segment.p_align == 8 ? 8 : 4;
    const auto aligned = [&](std::size_t at) { return (at + alignment - 1) & ~(alignment - 1); };
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const auto* const notes = reinterpret_cast<const char*>(object.dlpi_addr + segment.p_vaddr);
    for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
      const std::string_view owner(notes + at + sizeof note, note.n_namesz);
      const std::size_t content = aligned(at + sizeof note + note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU")) {
        const std::span id(reinterpret_cast<const unsigned char*>(notes + content), note.n_descsz);
        return fmt::format("{:02x}", fmt::join(id, ""));
      }
      at = aligned(content + note.n_descsz);
    }
  }
  return {};
}

/// The callback of dl_iterate_phdr, which adds the program or one library to `list`.
int add_loaded_object(dl_phdr_info* object, std::size_t /*size*/, void* list) {
  auto& files = *static_cast<std::vector<LoadedFile>*>(list);
  const bool is_program = files.empty();
  const std::filesystem::path path =
      is_program ? std::filesystem::read_symlink("/proc/self/exe") : object->dlpi_name;
  // The kernel's own object has a bare name, and no file.
  if (!path.has_parent_path()) return 0;
  const std::string id = build_id_of(*object);
  files.push_back({is_program ? "program" : "library", std::filesystem::absolute(path),
                   id.empty() ? digest_of(bytes_of(path)) : id});
  return 0;
}

/// Whether `input` belongs to the plug-in. The compiler lists our headers and MPI's too, which
/// another machine has in its own versions.
bool is_its_own(const std::filesystem::path& input, const std::vector<std::filesystem::path>& all) {
  const auto lies_in = [](const std::filesystem::path& file, const std::filesystem::path& folder) {
    return file.string().starts_with((folder / "").string());
  };
  const auto is_mpi_header = [&](const std::filesystem::path& other) {
    return other.filename() == "mpi.h" && lies_in(input, other.parent_path());
  };
  return input == all.front() || (!lies_in(input, headers_folder() / "barrier_bench") &&
                                  std::ranges::none_of(all, is_mpi_header));
}

/// Describes a plug-in that was given as source. Its id comes from its text, since its build
/// differs with the folder that it lies in.
LoadedFile source_file(const Plugin& plugin) {
  LoadedFile file{"plug-in", std::filesystem::absolute(plugin.given), {}, plugin.built.library};
  std::string digests;
  for (const std::filesystem::path& input : plugin.built.inputs) {
    if (!is_its_own(input, plugin.built.inputs)) continue;
    digests += digest_of(bytes_of(input));
    if (input != plugin.built.inputs.front()) file.headers.push_back(input);
  }
  file.id = digest_of(digests);
  return file;
}

}  // namespace

std::vector<LoadedFile> loaded_files(const std::vector<Plugin>& plugins) {
  std::vector<LoadedFile> files;
  dl_iterate_phdr(add_loaded_object, &files);
  for (const Plugin& plugin : plugins) {
    const auto found = std::ranges::find_if(files, [&](const LoadedFile& file) {
      std::error_code missing;
      return std::filesystem::equivalent(file.path, plugin.built.library, missing);
    });
    if (found == files.end()) continue;
    found->role = "plug-in";
    if (!plugin.built.inputs.empty()) *found = source_file(plugin);
  }
  return files;
}

}  // namespace barrier_bench::internal
