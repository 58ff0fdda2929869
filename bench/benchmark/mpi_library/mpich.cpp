// MPICH 4.0 to 5.0, with the ch4 device. What is said here was read in these of its files:
//
// maint/tuning/coll/ch4/generic.json
//   A communicator with a node level takes composition alpha.
// src/mpid/ch4/src/ch4_coll_impl.h
//   That is a node barrier, one of the nodes' leaders, and a broadcast, even on one node.
// src/mpid/ch4/netmod/ucx/ucx_coll.h, maint/tuning/coll/mpir/generic.json
//   UCX hands the barrier to the generic layer, which picks dissemination.
// maint/tuning/coll/ch4/posix_generic.json, src/mpid/ch4/shm/posix/posix_coll.h
//   The POSIX module picks release_gather, but not under MPI_THREAD_MULTIPLE.
// src/mpid/ch4/shm/posix/posix_coll_release_gather.h
//   Messages serve the first POSIX_NUM_COLLS_THRESHOLD - 1 = 4 calls, and a barrier makes two.
// src/mpid/ch4/subconfigure.m4
//   From 5.0.0, a build with no shared-memory module puts each rank on a node of its own.
#include <fmt/format.h>

#include "benchmark/mpi_library/dialect.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

constexpr const char* intra_algorithm = "MPIR_CVAR_BARRIER_INTRA_ALGORITHM";
constexpr const char* posix_algorithm = "MPIR_CVAR_BARRIER_POSIX_INTRA_ALGORITHM";
constexpr const char* composition = "MPIR_CVAR_BARRIER_COMPOSITION";
constexpr const char* device_barrier = "MPIR_CVAR_BARRIER_DEVICE_COLLECTIVE";
constexpr const char* device_collectives = "MPIR_CVAR_DEVICE_COLLECTIVES";
constexpr const char* fallback = "MPIR_CVAR_COLLECTIVE_FALLBACK";

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The rest of the line that begins with `key`.
std::string field(const std::string& text, std::string_view key) {
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with(key)) return std::string(trim(std::string_view(line).substr(key.size())));
  }
  return {};
}

/// Strips what sticks to the front of a name. Where a description has lost its line breaks, that is
/// the last word of the line before.
std::string_view unstuck(std::string_view word) {
  for (const std::string_view last :
       {"algorithm", "barrier", "collectives", "primitives", "error"}) {
    if (word.starts_with(last) && word != last) return word.substr(last.size());
  }
  return word;
}

/// MPICH has no MPI_T enums. A description lists the choices in the order of their values, each as
/// "name - meaning".
std::vector<EnumItem> choices_in(std::string_view description) {
  constexpr std::string_view dash = " - ";
  std::vector<EnumItem> items;
  for (std::size_t end = 0; (end = description.find(dash)) != std::string_view::npos;) {
    std::string_view word = trim(description.substr(0, end));
    word.remove_prefix(word.find_last_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") + 1);
    items.push_back({std::string(unstuck(word)), static_cast<int>(items.size())});
    description.remove_prefix(end + dash.size());
  }
  return items;
}

class Mpich final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] bool bears_on_barriers(std::string_view control) const override {
    return (control.starts_with("MPIR_CVAR_BARRIER_") && !contains(control, "_INTER_") &&
            !contains(control, "_INIT_")) ||
           control == device_collectives || control == fallback ||
           control == "MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD" || control == "MPIR_CVAR_NOLOCAL";
  }

  [[nodiscard]] std::vector<EnumItem> choices(const ControlVariable& control) const override {
    return choices_in(control.description);
  }

  [[nodiscard]] std::vector<Variant> variants(const Situation& situation) const override {
    std::vector<Variant> all;
    for (const Setting& forced : forcing(intra_algorithm))
      all.push_back(generic(forced, situation));
    for (const Setting& forced : forcing(posix_algorithm)) {
      Variant& variant = all.emplace_back(in_device("posix_" + forced.environment_value, forced));
      variant.is_default =
          uses_release_gather(situation) == (forced.environment_value == "release_gather");
      if (!has_posix_module()) variant.obstacle = no_posix_module;
    }
    // The composition is a plain number, described as "0 Auto selection 1 NM + SHM 2 NM only".
    if (const ControlVariable* const control = tools().control(composition)) {
      for (int value = 1; contains(control->description, fmt::format(" {} ", value)); ++value) {
        const std::string text = std::to_string(value);
        Variant& variant = all.emplace_back(
            in_device("composition_" + text, {composition, value, composition, text}));
        variant.is_default = device_decides() && uses_node_barrier(situation) == (value == 1);
        if (value == 1) require_hierarchy(variant, situation);
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<Statement> describe(const Situation& situation) const override {
    if (!is_known()) return Dialect::describe(situation);
    if (situation.ranks == 1) return {{false, "With one rank, MPI_Barrier signals nobody."}};
    std::vector<Statement> statements{
        {true, device_decides() ? "The control variables leave MPI_Barrier to the ch4 device."
                                : "The control variables take MPI_Barrier away from the device."},
        {false, what_it_does(situation)}};
    for (const std::string& name : selection_files())
      statements.push_back({true, name + " is set, and that file may choose otherwise."});
    return statements;
  }

  [[nodiscard]] std::optional<KnownSchedule> schedule(int ranks) const override {
    const Situation situation{ranks, 1};
    const bool disseminates = !is_forced(intra_algorithm) || current(intra_algorithm) == "smp" ||
                              current(intra_algorithm) == "dissemination";
    if (!is_known() || !disseminates || uses_release_gather(situation) ||
        !selection_files().empty())
      return std::nullopt;
    return KnownSchedule{"dissemination", is_hierarchical(situation)};
  }

  [[nodiscard]] std::vector<std::string> futile_settings(
      const Situation& situation) const override {
    std::vector<std::string> messages;
    if (current(device_barrier) == "0" && current(device_collectives) == "all") {
      messages.push_back(fmt::format("{}=0 is ignored while {} is all; set that to percoll",
                                     device_barrier, device_collectives));
    } else if (is_forced(intra_algorithm) && uses_node_barrier(situation)) {
      messages.push_back(fmt::format(
          "{}={} does not replace MPI_Barrier, because the device still runs its own node barrier "
          "and broadcast. Set {}=0 as well",
          intra_algorithm, current(intra_algorithm), device_barrier));
    }
    if (is_forced(posix_algorithm) && !(has_posix_module() && device_decides())) {
      messages.push_back(
          fmt::format("{} has no effect: {}", posix_algorithm,
                      device_decides() ? no_posix_module : "the device is bypassed"));
    }
    for (const auto& [radix, algorithm] :
         {std::pair{"MPIR_CVAR_BARRIER_DISSEM_KVAL", "k_dissemination"},
          {"MPIR_CVAR_BARRIER_RECEXCH_KVAL", "recexch"}}) {
      if (tools().value(radix).value_or(2) == 2 || current(intra_algorithm) == algorithm) continue;
      messages.push_back(
          fmt::format("{} counts only with {}={}", radix, intra_algorithm, algorithm));
    }
    if (current(device_collectives) == "none") {
      messages.push_back(
          fmt::format("{}=none reroutes every collective; {}=0 reroutes the barrier alone",
                      device_collectives, device_barrier));
    }
    return messages;
  }

  [[nodiscard]] std::string launcher_version_line() const override {
    return fmt::format("^ *Version: +{}$", identity().version);
  }

  [[nodiscard]] std::string how_to_get_pvars() const override {
    return "configure MPICH with --enable-mpit-pvars=all to get them";
  }

 private:
  static constexpr const char* no_posix_module =
      "this MPICH leaves shared memory to UCX; configure it with --with-ch4-shmmods=posix";

  /// The variables that are set to name a JSON file of MPICH's rules for collectives.
  static std::vector<std::string> selection_files() {
    std::vector<std::string> names;
    for (const auto& [name, value] : process_variables()) {
      if (name.starts_with("MPIR_CVAR_") && name.ends_with("TUNING_JSON_FILE"))
        names.push_back(name);
    }
    return names;
  }

  [[nodiscard]] bool is_known() const {
    return identity().version_within(400, 500) && identity().device.starts_with("ch4");
  }
  [[nodiscard]] bool is_forced(const char* control) const {
    return !current(control).empty() && current(control) != "auto";
  }
  [[nodiscard]] bool device_decides() const {
    const std::string scope = current(device_collectives);
    return scope == "all" || (scope != "none" && current(device_barrier) != "0");
  }
  [[nodiscard]] bool has_posix_module() const {
    const std::string options = field(identity().version_text, "MPICH configure:");
    if (contains(options, "--with-ch4-shmmods=no") || contains(options, "--without-ch4-shmmods"))
      return false;
    return identity().device != "ch4:ucx" || contains(options, "--with-ch4-shmmods=posix");
  }
  /// Whether the device runs a node barrier of its own. Otherwise the generic layer has the whole
  /// barrier, and obeys INTRA_ALGORITHM.
  [[nodiscard]] bool uses_node_barrier(const Situation& situation) const {
    return identity().device.starts_with("ch4") && device_decides() &&
           situation.nodes < situation.ranks && current(composition) != "2";
  }
  [[nodiscard]] bool is_hierarchical(const Situation& situation) const {
    return situation.nodes < situation.ranks &&
           (uses_node_barrier(situation) || !is_forced(intra_algorithm) ||
            current(intra_algorithm) == "smp");
  }
  [[nodiscard]] bool uses_release_gather(const Situation& situation) const {
    return uses_node_barrier(situation) && has_posix_module() && current(posix_algorithm) != "mpir";
  }

  /// A setting for each choice but `auto`. Only listed values are written: others abort MPICH.
  [[nodiscard]] std::vector<Setting> forcing(const char* name) const {
    std::vector<Setting> settings;
    if (const ControlVariable* const control = tools().control(name)) {
      for (const auto& [choice, value] : choices(*control)) {
        if (choice != "auto") settings.push_back({name, value, name, choice});
      }
    }
    return settings;
  }

  /// Gives a variant that works node by node an obstacle, if MPICH would not run it here.
  void require_hierarchy(Variant& variant, const Situation& situation) const {
    if (situation.nodes >= situation.ranks) {
      variant.obstacle = "it needs two ranks on one node, and MPICH would run another in silence";
    } else if (current(fallback) != "silent") {
      variant.obstacle = fmt::format(
          "MPICH may abort or complain where it does not apply; set {}=silent", fallback);
    }
  }

  /// A variant that bypasses the device, and forces an algorithm of the generic layer.
  [[nodiscard]] Variant generic(const Setting& forced, const Situation& situation) const {
    Variant variant{forced.environment_value, {{device_barrier, 0, device_barrier, "0"}, forced}};
    variant.is_default = !uses_node_barrier(situation) && current(intra_algorithm) == variant.name;
    if (variant.name == "smp") require_hierarchy(variant, situation);
    if (current(device_collectives) == "all") {
      variant.obstacle =
          fmt::format("the device cannot be bypassed; set {}=percoll", device_collectives);
    }
    return variant;
  }

  /// A variant that leaves the barrier to the device, with one setting forced.
  [[nodiscard]] Variant in_device(std::string name, const Setting& forced) const {
    Variant variant{std::move(name), {forced}};
    if (current(device_barrier) == "0") {
      variant.settings.push_back({device_barrier, 1, device_barrier, "1"});
    }
    if (current(device_collectives) == "none") {
      variant.obstacle = fmt::format("the device is bypassed; set {}=percoll", device_collectives);
    }
    return variant;
  }

  /// The sentence on which algorithm MPI_Barrier runs under the current settings.
  [[nodiscard]] std::string what_it_does(const Situation& situation) const {
    const std::string flat = is_forced(intra_algorithm) && current(intra_algorithm) != "smp"
                                 ? fmt::format("the {} barrier", current(intra_algorithm))
                                 : "a dissemination barrier";
    if (!is_hierarchical(situation)) {
      return fmt::format("MPI_Barrier is {} over zero-byte messages, and nothing else.", flat);
    }
    const std::string leaders =
        situation.nodes > 1 ? fmt::format(", then {} among the nodes' leaders,", flat) : "";
    if (uses_release_gather(situation)) {
      // The node barrier and the broadcast each count as a call.
      const int calls = tools().value("MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD").value_or(1) - 1;
      return fmt::format(
          "MPI_Barrier is the release_gather tree in shared memory{} followed by a broadcast of "
          "one byte. "
          "It sends messages instead under MPI_THREAD_MULTIPLE, and in a communicator's first {} "
          "inside a node, that is, in its first {}.",
          leaders, counted(calls, "collective call"), counted((calls + 1) / 2, "barrier"));
    }
    return fmt::format(
        "MPI_Barrier is {}{} followed by a broadcast of one byte, all over messages. The broadcast "
        "releases a node once the other nodes have arrived, so on one node it adds only time.",
        flat, leaders);
  }
};

std::unique_ptr<Dialect> recognize_mpich(const ToolInterface& tools,
                                         const std::string& version_text) {
  const std::string version = field(version_text, "MPICH Version:");
  if (version.empty()) return nullptr;
  return std::make_unique<Mpich>(
      tools, LibraryIdentity{"MPICH", version, field(version_text, "MPICH Device:"), version_text});
}

const Register<Recognizer> mpich_recognizer(recognize_mpich);

}  // namespace
}  // namespace barrier_bench::internal
