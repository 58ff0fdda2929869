// Rank 0's file. A thread saves it while the job runs, since a job may be killed without warning.
#pragma once

#include <filesystem>
#include <future>
#include <thread>

#include "drop_in/profile/profile.hpp"

namespace barrier_bench::internal::drop_in {

class ProfileFile {
 public:
  /// `blank` says what runs. `so_far` must call no MPI.
  ProfileFile(Profile blank, std::function<Tally()> so_far)
      : blank_(std::move(blank)), so_far_(std::move(so_far)) {}

  /// Throws Error if it cannot be written.
  void start_saving(const std::filesystem::path& path);
  void stop_saving();
  /// Writes the whole profile, and sums it up on standard error.
  void finish();

 private:
  Profile profile_so_far();
  /// Saves the profile so far every second, until `stopped` is set.
  void save_until(std::future<void> stopped);

  Profile blank_;
  std::function<Tally()> so_far_;
  std::map<SiteId, std::string> names_;
  /// Where the profile goes at the end, and while the job runs. Both are empty if it cannot be
  /// written.
  std::filesystem::path path_;
  std::filesystem::path path_meanwhile_;
  std::promise<void> stop_;
  std::thread saver_;
};

}  // namespace barrier_bench::internal::drop_in
