#include "support/files.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "barrier_bench/error.hpp"
#include "support/resource_limits.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

namespace fs = std::filesystem;

/// A file's next content, on disk beside it.
class Draft {
 public:
  Draft(const fs::path& path, std::string_view content) : path_(path) {
    std::error_code error;
    target_ = fs::weakly_canonical(path, error);  // Through a link, not over it.
    if (error) cannot_write(path, error.message());
    draft_ =
        target_.parent_path() / fmt::format(".{}.{}.draft", target_.filename().string(), getpid());

    const std::string too_large = failure_of([&] { require_file_size_allowed(content.size()); });
    if (!too_large.empty()) cannot_write(path, too_large);
    std::FILE* const file = std::fopen(draft_.c_str(), "w");
    if (file == nullptr) cannot_write(path, std::generic_category().message(errno));
    const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
    if (std::fclose(file) == 0 && written) return;
    const std::string why = std::generic_category().message(errno);
    fs::remove(draft_, error);
    cannot_write(path, why);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code gone_already;
    fs::remove(draft_, gone_already);
  }

  void commit() const {
    std::error_code error;
    fs::rename(draft_, target_, error);
    if (error) cannot_write(path_, error.message());
  }

 private:
  fs::path path_;
  fs::path target_;
  fs::path draft_;
};

}  // namespace

void cannot_write(const fs::path& path, std::string_view why) {
  throw Error(fmt::format("cannot write '{}': {}", path.string(), why));
}

void require_writable(const fs::path& path) {
  std::error_code absent;
  if (fs::exists(path, absent)) {
    if (!fs::is_regular_file(path)) cannot_write(path, "it is not a regular file");
    if (access(path.c_str(), W_OK) != 0) cannot_write(path, "it is read-only");
  }
  const Draft trial(path, "a full disk takes an empty file, but not this");
}

void write_whole(const fs::path& path, std::string_view content) { Draft(path, content).commit(); }

std::string read_text_file(const fs::path& path, std::size_t most_mebibytes) {
  if (!fs::is_regular_file(path)) throw Error("there is no such file");
  const std::size_t bytes = fs::file_size(path);
  if (bytes > most_mebibytes << 20U)
    throw Error(fmt::format("it is over the limit of {} MiB", most_mebibytes));
  std::string text(bytes, '\0');
  if (!std::ifstream(path).read(text.data(), static_cast<std::streamsize>(bytes)))
    throw Error("the file cannot be opened");

  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\r') != std::string::npos) {
    if (text.find('\n') != std::string::npos) std::erase(text, '\r');
    std::ranges::replace(text, '\r', '\n');
  }
  if (trim(text).empty()) throw Error("the file is empty");
  return text;
}

std::string bytes_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

FileLock::FileLock(const fs::path& path)
    : file_(fs::is_directory(path) ? open(path.c_str(), O_RDONLY | O_CLOEXEC)
                                   : open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  flock(file_, LOCK_EX);
}

FileLock::~FileLock() { close(file_); }

std::string digest_of(std::string_view content) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(content));
}

fs::path library_at(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return {};
  return fs::weakly_canonical(info.dli_fname);
}

}  // namespace barrier_bench::internal
