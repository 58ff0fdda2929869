// The sentences that sum a profile up, and its advice.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drop_in/profile/profile.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// Less of a run than this is not worth having, or worth a remark.
constexpr double worthwhile_share = 0.01;
/// What loading the drop-in and its first set-up cost a process.
constexpr double set_up_cost_ns = 2e6;

std::string percent(double share) {
  if (share < 0.0001) return "under 0.01%";
  if (share > 0.9995) return fmt::format("{:.0f}%", 100 * share);
  const bool is_extreme = share < 0.1 || share > 0.99;
  return fmt::format("{:.{}f}%", 100 * share, share < 0.01 ? 2 : static_cast<int>(is_extreme));
}

std::string duration(double ns) {
  if (ns < 1e4) return fmt::format("{:.0f} ns", ns);
  if (ns < 1e6) return fmt::format("{:.0f} us", ns / 1e3);
  return ns < 1e9 ? fmt::format("{:.1f} ms", ns / 1e6) : fmt::format("{:.2f} s", ns / 1e9);
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return text;
}

/// Names the rank that caused a site's imbalance, if one did. It goes by the time that lateness
/// cost, since a healthy rank may well come last more often.
std::string blame(const Profile::Site& site) {
  const auto& by_rank = site.times.lateness;
  const auto worst = std::ranges::max_element(by_rank, {}, [](auto& at) { return at.second.ns; });
  if (worst == by_rank.end() || worst->second.ns < site.times.imbalance_ns / (2 * site.ranks))
    return "no rank was often clearly late there";
  // Any rank may lose its CPU a few times.
  if (worst->second.delays() < std::clamp(0.6 * site.counts.calls, 2.5, 8.0))
    return "it arose in too few calls to blame a rank";
  return fmt::format("rank {} caused {} of it, and came last in {:.0f} of {}", worst->first,
                     percent(worst->second.ns / site.times.imbalance_ns),
                     site.counts.last_arrivals.at(worst->first), counted(site.calls(), "call"));
}

bool ran_drop_in(const Profile& profile) { return profile.algorithm != "mpi-barrier"; }

/// The sentence on how many barriers the drop-in replaces, and why the library keeps the others.
std::string replacements(const Profile& profile, std::int64_t calls) {
  std::vector<std::string> kept;
  for (const Reason& reason : reasons) {
    if (const auto count = profile.calls_of(reason.handling))
      kept.push_back(fmt::format("{} {}", count, reason.words));
  }
  const bool ran = ran_drop_in(profile);
  return fmt::format("the drop-in {} {} of {}{}{}", ran ? "replaced" : "would replace",
                     profile.calls_of(ran ? Handling::replaced : Handling::not_asked),
                     counted(calls, "barrier"),
                     kept.empty() ? ""
                     : ran        ? "; the library kept "
                                  : "; the library would keep ",
                     fmt::join(kept, ", "));
}

void add_imbalance(std::vector<std::string>& lines, const Profile& profile,
                   const Profile::Site& all) {
  const double total_ns = std::max(all.total_ns(), 1.0);
  lines.push_back(percent(all.times.imbalance_ns / total_ns) +
                  " of that is imbalance: waiting for a late rank, which no barrier can cure");
  if (all.times.imbalance_ns > 0) {
    const auto& worst = *std::ranges::max_element(
        profile.sites, {}, [](const auto& site) { return site.times.imbalance_ns * site.ranks; });
    lines.push_back(
        fmt::format("most imbalance is in {}; {}", printable(worst.where), blame(worst)));
  }
  if (all.times.unsplit_ns > 0) {
    lines.push_back(fmt::format("{} of the time was in barriers {}, and is not split",
                                percent(all.times.unsplit_ns / total_ns),
                                profile.complete ? "with another job" : "not yet tallied"));
  }
}

void add_own_time(std::vector<std::string>& lines, const Profile& profile,
                  const Profile::Site& all) {
  const Histogram& own = all.times.own;
  if (own.empty()) return;
  lines.push_back(fmt::format(
      "a barrier's own time has a median of {}; 99% are within {}, and the longest is {}",
      duration(own.quantile(0.5)), duration(own.quantile(0.99)), duration(own.quantile(1))));
  if (all.held_up_ns > worthwhile_share * profile.run.wall_ns) {
    lines.push_back(
        fmt::format("a few calls were held up for {} in all, as when a rank loses its CPU; no "
                    "barrier saves that",
                    duration(all.held_up_ns)));
  }
}

}  // namespace

std::vector<std::string> Profile::findings() const {
  const double wall_ns = std::max(run.wall_ns, 1.0);
  if (sites.empty()) return {"the program called no barrier in its " + duration(wall_ns)};
  const Site all = whole();
  std::vector lines{fmt::format("barriers took {} of the run: {} of {}, in {} at {}",
                                percent(all.total_ns() / wall_ns), duration(all.total_ns()),
                                duration(wall_ns), counted(all.calls(), "call"),
                                counted(std::ssize(sites), "site"))};
  add_imbalance(lines, *this, all);
  add_own_time(lines, *this, all);
  if (const auto [ns, rank] = run.off_cpu_ns; !naps && ns > std::max(0.03 * wall_ns, 1e7)) {
    lines.push_back(
        fmt::format("rank {} was off its CPU for {} of the run: preempted, stopped or asleep", rank,
                    percent(ns / wall_ns)));
  }
  lines.push_back(replacements(*this, all.calls()));
  if (calls_of(Handling::not_asked) > 0) {
    lines.push_back(fmt::format("a faster barrier could save {} of the run{}",
                                percent(all.saving_ns / wall_ns),
                                nodes > 1 ? " (a rough estimate, on several nodes)" : ""));
  }
  return lines;
}

std::string Profile::advice() const {
  const std::string sweep = fmt::format("barrier-sweep -n {} -o study --program", ranks);
  if (!ran_drop_in(*this)) {
    return whole().saving_ns - set_up_cost_ns < worthwhile_share * run.wall_ns
               ? "the drop-in is not worth it for this program"
               : fmt::format("try the drop-in: `{} ...` measures what it gains", sweep);
  }
  if (calls_of(Handling::failed) > calls_of(Handling::replaced))
    return "the drop-in could not do its work: see its warning";
  // Even the slowest of the libraries takes only so much longer for each.
  constexpr double most_saved_ns = 20e3;
  const double at_best_ns = most_saved_ns * static_cast<double>(calls_of(Handling::replaced));
  return at_best_ns < std::max(worthwhile_share * run.wall_ns, set_up_cost_ns)
             ? "the drop-in is not worth it for this program: it replaced too few barriers"
             : fmt::format("that is with the drop-in: `{} ...` measures what it gains", sweep);
}

}  // namespace barrier_bench::internal::drop_in
