#include "drop_in/profile/call_sites.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <span>

#ifdef HAVE_LIBDW
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#endif

namespace barrier_bench::internal::drop_in {
namespace {

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

/// A function and a line of source, either of which may be unknown.
struct Source {
  std::string function{};
  std::string line{};
};

#ifdef HAVE_LIBDW
template <class Item>
using Allocated = std::unique_ptr<Item, decltype([](void* memory) { std::free(memory); })>;

bool is_mangled(const char* name) {
  return name != nullptr && std::string_view(name).starts_with("_Z");
}

std::string demangled(const char* name) {
  if (!is_mangled(name)) return name == nullptr ? "" : name;
  const Allocated<char> plain(abi::__cxa_demangle(name, nullptr, nullptr, nullptr));
  return plain ? plain.get() : name;
}

/// The innermost function at `address`, even if it was inlined.
std::string function_in(Dwarf_Die* unit, Dwarf_Addr address) {
  Dwarf_Die* first = nullptr;
  const int count = dwarf_getscopes(unit, address, &first);
  const Allocated<Dwarf_Die> scopes(first);
  for (Dwarf_Die& scope : std::span(first, std::max(count, 0))) {
    const int tag = dwarf_tag(&scope);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) continue;
    Dwarf_Attribute attribute;
    const char* const linked =
        dwarf_formstring(dwarf_attr_integrate(&scope, DW_AT_linkage_name, &attribute));
    return demangled(is_mangled(linked) ? linked : dwarf_diename(&scope));
  }
  return {};
}

/// Finds the function, file and line of an address in one ELF file, with libdw.
class Symbols {
 public:
  explicit Symbols(const std::string& path)
      : session_(dwfl_begin(&callbacks), dwfl_end),
        module_(dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true)) {
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  [[nodiscard]] Source at(Dwarf_Addr address) const {
    if (module_ == nullptr) return {};
    Source source = from_debug_information(address);
    if (!source.function.empty()) return source;
    GElf_Off inside = 0;
    GElf_Sym symbol{};
    const char* const name =
        dwfl_module_addrinfo(module_, address, &inside, &symbol, nullptr, nullptr, nullptr);
    if (inside < symbol.st_size) source.function = demangled(name);
    return source;
  }

 private:
  /// Searches unit by unit, since Clang writes no index of addresses.
  [[nodiscard]] Source from_debug_information(Dwarf_Addr address) const {
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias));) {
      if (dwarf_haspc(unit, address - bias) != 1) continue;
      Source source{function_in(unit, address - bias)};
      Dwarf_Line* const line = dwarf_getsrc_die(unit, address - bias);
      const char* const file = dwarf_linesrc(line, nullptr, nullptr);
      if (int number = 0; file != nullptr && dwarf_lineno(line, &number) == 0 && number > 0)
        source.line = fmt::format("{}:{}", file_name(file), number);
      return source;
    }
    return {};
  }

  /// The standard search for separate debug files may go to the network, and hold the job up.
  static constexpr Dwfl_Callbacks callbacks{nullptr, dwfl_build_id_find_debuginfo,
                                            dwfl_offline_section_address, nullptr};

  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  Dwfl_Module* module_;
};
#else
/// Without libdw, no address has a name.
struct Symbols {
  explicit Symbols(const std::string& /*path*/) {}
  [[nodiscard]] Source at(std::uint64_t /*address*/) const { return {}; }
};
#endif

}  // namespace

CallSite CallSite::returning_to(const void* address) {
  const char* const call = static_cast<const char*>(address) - 1;
  Dl_info unused{};
  link_map* module = nullptr;
  if (dladdr1(call, &unused, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0)
    return {"generated code", reinterpret_cast<std::uintptr_t>(call)};
  const char* const name = *module->l_name == '\0' ? "/proc/self/exe" : module->l_name;
  std::error_code gone;
  const std::string path = std::filesystem::canonical(name, gone);
  return {gone ? name : path, reinterpret_cast<std::uintptr_t>(call) - module->l_addr};
}

SiteId CallSite::id() const { return (std::hash<std::string>()(module) >> 9U) + offset; }

std::map<SiteId, std::string> name_sites(const std::map<SiteId, CallSite>& sites) {
  std::map<std::string, Symbols> modules;
  std::map<SiteId, std::string> names;
  for (const auto& [id, site] : sites) {
    auto [function, place] =
        modules.try_emplace(site.module, site.module).first->second.at(site.offset);
    if (place.empty()) place = fmt::format("{}+{:#x}", file_name(site.module), site.offset);
    names[id] = function.empty() ? place : fmt::format("{} at {}", function, place);
  }
  return names;
}

}  // namespace barrier_bench::internal::drop_in
