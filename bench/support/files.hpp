// Reading and writing users' files. All throw Error.
#pragma once

#include <filesystem>
#include <string>

namespace barrier_bench::internal {

/// Returns the text with `\n` at the ends of lines, and no byte-order mark. Its errors do not name
/// the file.
std::string read_text_file(const std::filesystem::path& path, std::size_t most_mebibytes);

/// The file's bytes unchanged, or none if it cannot be read.
std::string bytes_of(const std::filesystem::path& path);

/// A hash that tells contents apart, though not against somebody who sets out to make them collide.
std::string digest_of(std::string_view content);

[[noreturn]] void cannot_write(const std::filesystem::path& path, std::string_view why);
/// Throws unless write_whole() could write there. It changes nothing.
void require_writable(const std::filesystem::path& path);
/// Writes beside `path` and then renames, so that the file is either whole or as it was.
void write_whole(const std::filesystem::path& path, std::string_view content);

/// An exclusive lock on a folder or file, which is made if it is missing. The constructor waits for
/// the lock. Where the file system has no locks, it does nothing.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int file_;
};

/// The shared library that holds `address`; empty if there is none.
std::filesystem::path library_at(const void* address);

}  // namespace barrier_bench::internal
