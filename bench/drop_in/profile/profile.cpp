#include "drop_in/profile/profile.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace barrier_bench::internal::drop_in {
namespace {

using Json = nlohmann::ordered_json;

/// A call of this many times the median was held up by something that no barrier cures.
constexpr double held_up_factor = 10;
/// A site with fewer calls has no median to trust, and gets that of all sites.
constexpr double fewest_calls = 100;

/// Returns the time by which a site's held-up calls exceeded the median. `own` has the site's own
/// times, and `of_all` those of all sites.
double held_up_ns(const Histogram& own, const Histogram& of_all) {
  const double median_ns = (own.total() < fewest_calls ? of_all : own).quantile(0.5);
  double excess_ns = 0;
  for (const auto& [ns, count] : own.buckets()) {
    if (ns > held_up_factor * median_ns) excess_ns += count * (ns - median_ns);
  }
  return excess_ns;
}

/// Returns a site's own time without its hold-ups, from the histogram. The exact total less
/// held_up_ns() would not do: one bucket's width there may be more than all the rest.
double usual_ns(const Histogram& own, const Histogram& of_all) {
  double total_ns = 0;
  for (const auto& [ns, count] : own.buckets()) total_ns += count * ns;
  return total_ns - held_up_ns(own, of_all);
}

Json record_of(const Profile::Site& site) {
  const Tally::Times& times = site.times;
  Json record{{"where", site.where},
              {"calls", site.calls()},
              {"ranks", site.ranks},
              {"imbalance_ns", std::llround(times.imbalance_ns)},
              {"barrier_ns", std::llround(times.barrier_ns)},
              {"unsplit_ns", std::llround(times.unsplit_ns)},
              {"held_up_ns", std::llround(site.held_up_ns)},
              {"saving_ns", std::llround(site.saving_ns)},
              {"last_arrivals", Json::object()},
              {"lateness_ns", Json::object()},
              {"histogram", Json::object()}};
  for (const auto& [rank, count] : site.counts.last_arrivals)
    record["last_arrivals"][std::to_string(rank)] = std::llround(count);
  for (const auto& [rank, lateness] : times.lateness)
    record["lateness_ns"][std::to_string(rank)] = std::llround(lateness.ns);
  for (const auto& [ns, count] : times.own.buckets())
    record["histogram"][std::to_string(std::llround(ns))] = std::llround(count);
  for (const auto& [name, fraction] : {std::pair{"p50_ns", 0.5}, {"p99_ns", 0.99}, {"max_ns", 1}})
    record[name] = times.own.empty() ? Json() : Json(std::llround(times.own.quantile(fraction)));
  return record;
}

}  // namespace

std::int64_t Profile::Site::calls() const { return std::max(std::llround(counts.calls), 1LL); }

void Profile::fill(const Tally& tally, const std::map<SiteId, std::string>& names) {
  run = tally.run;
  std::map<std::string, std::set<int>> callers;
  for (const auto& [id, site] : tally.sites)
    callers[names.at(id)].insert(site.callers.begin(), site.callers.end());
  std::map<std::string, Site> by_name;
  for (const auto& [name, each] : callers) by_name[name] = {name, static_cast<int>(each.size())};
  // This gives null for a site whose callers have not yet reported, or have forgotten it.
  const auto site_at = [&](Origin origin) {
    return tally.sites.contains(site_of(origin)) ? &by_name.at(names.at(site_of(origin))) : nullptr;
  };

  Tally::Times all;
  for (const auto& [origin, times] : tally.times) {
    if (handling_of(origin) != Handling::one_rank) all.add(times);
  }
  for (const auto& [origin, times] : tally.times) {
    Site* const site = site_at(origin);
    if (site == nullptr) continue;
    site->times.add(times, 1.0 / site->ranks);
    site->held_up_ns += std::min(held_up_ns(times.own, all.own), times.barrier_ns) / site->ranks;
    if (handling_of(origin) == Handling::not_asked)
      site->saving_ns += std::max(usual_ns(times.own, all.own) - times.fast_ns, 0.0) / site->ranks;
  }
  for (const auto& [origins, counts] : tally.counts) {
    calls[handling_of(origins.front())] += counts.calls;
    std::set<Site*> distinct;
    for (const Origin origin : origins) distinct.insert(site_at(origin));
    distinct.erase(nullptr);
    for (Site* const site : distinct) site->counts.add(counts);
  }
  for (auto& [name, site] : by_name) {
    if (site.counts.calls > 0) sites.push_back(std::move(site));
  }
  std::ranges::stable_sort(sites, std::greater(),
                           [](const Site& site) { return site.total_ns() * site.ranks; });
}

Profile::Site Profile::whole() const {
  Site all{"", ranks};
  for (const Site& site : sites) {
    const double weight = static_cast<double>(site.ranks) / ranks;
    all.times.add(site.times, weight);
    all.held_up_ns += weight * site.held_up_ns;
    all.saving_ns += weight * site.saving_ns;
  }
  for (const auto& [handling, count] : calls) all.counts.calls += count;
  return all;
}

std::int64_t Profile::calls_of(Handling handling) const {
  return calls.contains(handling) ? std::llround(calls.at(handling)) : 0;
}

std::string Profile::json() const {
  const Site all = whole();
  Json record{{"format", 1},
              {"complete", complete},
              {"program", program},
              {"algorithm", algorithm},
              {"ranks", ranks},
              {"nodes", nodes},
              {"wall_ns", std::llround(run.wall_ns)},
              {"off_cpu_ns", std::llround(run.off_cpu_ns.first)},
              {"off_cpu_rank", run.off_cpu_ns.second},
              {"calls", std::llround(all.counts.calls)},
              {"replaced_calls", calls_of(Handling::replaced)},
              {"kept_calls", Json::object()},
              {"saving_ns", std::llround(all.saving_ns)},
              {"findings", findings()},
              {"advice", advice()},
              {"sites", Json::array()}};
  for (const Reason& reason : reasons) {
    if (const auto count = calls_of(reason.handling)) record["kept_calls"][reason.name] = count;
  }
  for (const Site& site : sites) record["sites"].push_back(record_of(site));
  return Json{{"barrier_profile", record}}.dump(1, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

}  // namespace barrier_bench::internal::drop_in
