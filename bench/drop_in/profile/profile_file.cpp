#include "drop_in/profile/profile_file.hpp"

#include <fmt/format.h>

#include <csignal>
#include <fstream>

#include "drop_in/report.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {

namespace {

/// Throws Error if `path` holds anything but a profile, so that a typing mistake costs no file.
void require_no_other_file(const std::filesystem::path& path) {
  constexpr std::size_t head_bytes = 256;
  if (!std::filesystem::is_regular_file(path) || std::filesystem::is_empty(path)) return;
  std::string head(head_bytes, ' ');
  std::ifstream(path, std::ios::binary).read(head.data(), head_bytes);
  // An editor may have added spaces, a byte-order mark, or the zeros of UTF-16.
  std::erase_if(head,
                [](unsigned char letter) { return std::isgraph(letter) == 0 || letter > 127; });
  if (!head.starts_with("{\"barrier_profile\":"))
    cannot_write(path, "it exists, and is no profile; name another file");
}

void write_profile(const std::filesystem::path& path, const Profile& profile) {
  require_no_other_file(path);
  write_whole(path, profile.json());
}

}  // namespace

Profile ProfileFile::profile_so_far() {
  const Tally tally = so_far_();
  std::map<SiteId, CallSite> unnamed;
  for (const auto& [id, site] : tally.sites) {
    if (!names_.contains(id)) unnamed.emplace(id, site.place);
  }
  names_.merge(name_sites(unnamed));
  Profile profile = blank_;
  profile.fill(tally, names_);
  return profile;
}

void ProfileFile::save_until(std::future<void> stopped) {
  while (stopped.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
    // If this fails, the last writing will say why.
    failure_of([this] {
      Profile profile = profile_so_far();
      profile.complete = false;
      write_profile(path_meanwhile_, profile);
    });
  }
}

void ProfileFile::start_saving(const std::filesystem::path& path) {
  require_writable(path);
  require_no_other_file(path);
  path_ = path_meanwhile_ = path;
  if (std::filesystem::exists(path))
    path_meanwhile_.replace_extension(".partial" + path.extension().string());
  // A new thread has its maker's mask, and the program's signals are not for this one.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const std::string failure = failure_of(
      [this] { saver_ = std::thread(&ProfileFile::save_until, this, stop_.get_future()); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!failure.empty()) say("warning: the profile is saved only at the end: " + failure);
}

void ProfileFile::stop_saving() {
  stop_.set_value();
  if (saver_.joinable()) saver_.join();
}

void ProfileFile::finish() {
  const Profile profile = profile_so_far();
  const std::string failure = failure_of([&] {
    if (path_.empty()) return;
    write_profile(path_, profile);
    if (path_meanwhile_ != path_ &&
        failure_of([&] { require_no_other_file(path_meanwhile_); }).empty())
      std::filesystem::remove(path_meanwhile_);
  });
  for (const std::string& line : profile.findings()) say(line);
  say(profile.advice());
  if (!failure.empty()) {
    say(fmt::format("warning: {}. The lines above are all of the profile", failure));
  } else if (!path_.empty()) {
    say(fmt::format("wrote {}, which barrier-plot draws", path_.string()));
  }
}

}  // namespace barrier_bench::internal::drop_in
