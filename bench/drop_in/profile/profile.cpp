#include "drop_in/profile/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

using Json = nlohmann::ordered_json;

/// A barrier that can save less of a run than this is not worth having.
constexpr double worthwhile_share = 0.01;

double total_ns(const Tally::Times& times) {
  return times.imbalance_ns + times.barrier_ns + times.unsplit_ns;
}

/// An unsplit call that ranks reach from different sites is a part of a call at each.
std::int64_t whole_calls(double calls) { return std::max(std::llround(calls), 1LL); }

Json by_rank(const std::map<int, double>& values) {
  Json record = Json::object();
  for (const auto& [rank, value] : values) record[std::to_string(rank)] = std::llround(value);
  return record;
}

std::string percent(double share) {
  if (share < 0.0001) return "under 0.01%";
  if (share > 0.9995) return fmt::format("{:.0f}%", 100 * share);
  return fmt::format("{:.{}f}%", 100 * share,
                     share < 0.01                  ? 2
                     : share < 0.1 || share > 0.99 ? 1
                                                   : 0);
}

std::string duration(double ns) {
  return ns < 1e9 ? fmt::format("{:.{}f} ms", ns / 1e6, ns < 1e7 ? 3 : 1)
                  : fmt::format("{:.2f} s", ns / 1e9);
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return text;
}

/// By the time that its lateness cost: a healthy rank may well come last more often.
std::string blame(const Profile::Site& site) {
  const auto& lateness = site.times.lateness_ns;
  const auto worst = std::ranges::max_element(lateness, {}, [](auto& each) { return each.second; });
  if (worst == lateness.end() || worst->second < site.times.imbalance_ns / (2 * site.ranks))
    return "no rank was often clearly late there";
  return fmt::format("rank {} caused {} of it, and came last in {:.0f} of {}", worst->first,
                     percent(worst->second / site.times.imbalance_ns),
                     site.counts.last_arrivals.at(worst->first),
                     counted(whole_calls(site.counts.calls), "call"));
}

std::string advice(const Profile& profile, double own_share) {
  const bool worthwhile = own_share >= worthwhile_share;
  if (profile.replaced_calls == 0) {
    return worthwhile ? "try the drop-in, and profile again"
                      : "the drop-in is not worth it for this program";
  }
  return fmt::format("{}: it ran {} of the barriers, and -a mpi-barrier shows the run without it",
                     worthwhile ? "that is with the drop-in"
                                : "the drop-in is not worth it, unless it is why so little is left",
                     profile.replaced_calls);
}

}  // namespace

void Profile::fill(const Tally& tally, const std::map<SiteId, std::string>& names,
                   const std::vector<std::vector<SiteId>>& visited) {
  std::map<std::string, Site> by_name;
  const auto named = [&](const std::vector<SiteId>& ids) {
    std::set<Site*> distinct;
    for (const SiteId id : ids)
      distinct.insert(&by_name.try_emplace(names.at(id), Site{names.at(id)}).first->second);
    return distinct;
  };
  for (const std::vector<SiteId>& ids : visited) {
    for (Site* const site : named(ids)) ++site->ranks;
  }
  for (const auto& [id, times] : tally.times) {
    Site& site = by_name.at(names.at(id));
    site.times.add(times, 1.0 / site.ranks);
  }
  double all_calls = 0;
  for (const auto& [ids, counts] : tally.counts) {
    all_calls += counts.calls;
    for (Site* const site : named(ids)) site->counts.add(counts);
  }
  calls = std::llround(all_calls);
  replaced_calls = std::llround(tally.replaced_calls);
  for (auto& [name, site] : by_name) sites.push_back(std::move(site));
  std::ranges::stable_sort(sites, std::greater(),
                           [](const Site& site) { return total_ns(site.times) * site.ranks; });
}

std::string Profile::json() const {
  Json records = Json::array();
  for (const Site& site : sites) {
    records.push_back({{"where", site.where},
                       {"calls", whole_calls(site.counts.calls)},
                       {"ranks", site.ranks},
                       {"imbalance_ns", std::llround(site.times.imbalance_ns)},
                       {"barrier_ns", std::llround(site.times.barrier_ns)},
                       {"unsplit_ns", std::llround(site.times.unsplit_ns)},
                       {"last_arrivals", by_rank(site.counts.last_arrivals)},
                       {"lateness_ns", by_rank(site.times.lateness_ns)}});
  }
  const Json record{{"format", 1},
                    {"program", program},
                    {"algorithm", algorithm},
                    {"ranks", ranks},
                    {"nodes", nodes},
                    {"wall_ns", wall_ns},
                    {"calls", calls},
                    {"replaced_calls", replaced_calls},
                    {"sites", records}};
  return Json{{"barrier_profile", record}}.dump(1, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

std::vector<std::string> Profile::summary() const {
  const auto run_ns = static_cast<double>(wall_ns);
  if (sites.empty()) {
    return {fmt::format("the program called no barrier in its {}, so the drop-in is not worth it",
                        duration(run_ns))};
  }
  Tally::Times all;
  for (const Site& site : sites) all.add(site.times, static_cast<double>(site.ranks) / ranks);
  const double in_barriers_ns = std::max(total_ns(all), 1.0);

  std::vector lines{fmt::format("barriers took {} of the run: {} of {}, in {} at {}",
                                percent(in_barriers_ns / run_ns), duration(in_barriers_ns),
                                duration(run_ns), counted(calls, "call"),
                                counted(std::ssize(sites), "site"))};
  lines.push_back(
      fmt::format("{} of that is imbalance: waiting for a late rank, which no barrier can cure",
                  percent(all.imbalance_ns / in_barriers_ns)));
  if (all.imbalance_ns > 0) {
    const Site& worst = *std::ranges::max_element(
        sites, {}, [](const Site& site) { return site.times.imbalance_ns * site.ranks; });
    lines.push_back(
        fmt::format("most imbalance is in {}; {}", printable(worst.where), blame(worst)));
  }
  if (all.unsplit_ns > 0) {
    lines.push_back(fmt::format("{} of the time was in barriers with another job, and is not split",
                                percent(all.unsplit_ns / in_barriers_ns)));
  }
  lines.push_back(fmt::format("a faster barrier could save their own time, {} of the run{}",
                              percent(all.barrier_ns / run_ns),
                              nodes > 1 ? " (a low estimate, since nodes share no clock)" : ""));
  lines.push_back(advice(*this, all.barrier_ns / run_ns));
  return lines;
}

}  // namespace barrier_bench::internal::drop_in
