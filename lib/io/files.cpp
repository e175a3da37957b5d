#include "io/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "platform/scratch_vector.hpp"

namespace solver_advisor::io {
namespace {

using base::ErrorCode;
using base::throw_error;

std::string get_errno_message() { return std::generic_category().message(errno); }

[[noreturn]] void throw_write_error(const std::filesystem::path& path) {
  throw_error(ErrorCode::job_failed, "cannot write {}: {}.", path.string(), get_errno_message());
}

// Failures are ignored: only root may change the owner, and some file systems have no modes.
void copy_permissions(const std::filesystem::path& source, const std::filesystem::path& target) {
  struct stat status{};
  if (stat(source.c_str(), &status) != 0) return;
  if (chown(target.c_str(), status.st_uid, status.st_gid) != 0)
    std::ignore = chown(target.c_str(), static_cast<uid_t>(-1), status.st_gid);
  std::ignore = chmod(target.c_str(), status.st_mode & ALLPERMS);
}

// Writes a temporary file, and calls `commit_file` (rename or link) to create `path` atomically.
void write_atomically(const std::filesystem::path& path, std::string_view contents,
                      int (*commit_file)(const char*, const char*)) {
  const std::string temporary_path =
      base::format("{}.{}.part", path.string(), generate_unique_suffix());
  const std::unique_ptr<const char, int (*)(const char*)> unlink_guard(temporary_path.c_str(),
                                                                       unlink);
  const AppendFile file(temporary_path);
  copy_permissions(path, temporary_path);
  file.append_record(contents);
  file.flush_to_disk();
  if (commit_file(unlink_guard.get(), path.c_str()) != 0) throw_write_error(path);
}

}  // namespace

std::string read_file(const std::filesystem::path& path,
                      const std::function<void(std::string_view)>& validate_prefix) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw_error(ErrorCode::invalid_file, "cannot open the file: {}.", get_errno_message());
  constexpr std::size_t kBlockBytes = 1U << 17U;
  gzbuffer(file.get(), kBlockBytes);

  std::error_code size_error;
  const std::uintmax_t size_on_disk = std::filesystem::file_size(path, size_error);
  std::string contents(kBlockBytes, '\0');
  std::size_t size = 0;
  while ((size += gzfread(&contents[size], 1, contents.size() - size, file.get())) ==
         contents.size()) {
    if (size == kBlockBytes && validate_prefix != nullptr) validate_prefix(contents);
    platform::resize_with_huge_pages(
        contents, std::max<std::size_t>(2 * size, size_error ? 0 : size_on_disk + 1));
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO)
    throw_error(ErrorCode::invalid_file, "cannot read the file: {}.", get_errno_message());
  if (status != Z_OK) {
    throw_error(ErrorCode::invalid_file, "the gzip data is {}. Copy or download the file again.",
                status == Z_BUF_ERROR ? "truncated" : "corrupt");
  }
  contents.resize(size);
  return contents;
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  std::error_code ignored_error;
  // Devices and pipes are written in place. For a symbolic link, the target is replaced.
  if (std::filesystem::is_other(path, ignored_error))
    return AppendFile(path).append_record(contents);
  const std::filesystem::path target =
      std::filesystem::exists(path, ignored_error) ? std::filesystem::canonical(path) : path;
  write_atomically(target, contents, std::rename);
}

void write_new_file(const std::filesystem::path& path, std::string_view contents) {
  write_atomically(path, contents, link);
}

void require_not_input(const std::filesystem::path& output_path,
                       std::span<const std::filesystem::path> input_paths) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(output_path, error)) return;
  for (const std::filesystem::path& input_path : input_paths) {
    if (std::filesystem::equivalent(input_path, output_path, error)) {
      throw_error(ErrorCode::invalid_argument,
                  "writing {} would replace the input {}. Choose another output path.",
                  output_path.string(), input_path.string());
    }
  }
}

std::string generate_unique_suffix() {
  std::random_device source;
  return base::format("{:010}", source());
}

TemporaryDirectory::TemporaryDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "solver-advisor-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw_error(ErrorCode::job_failed, "cannot create {}: {}.", name, get_errno_message());
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored_error;
  std::filesystem::remove_all(path_, ignored_error);
}

ReplacementLock::ReplacementLock(const std::filesystem::path& path) {
  while (true) {
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw_write_error(path);
    // Without flock(), as on some cluster file systems, an update can be lost but not torn.
    if (TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX)) != 0) return;
    // The previous holder may have replaced the file that was opened.
    struct stat locked{};
    struct stat current{};
    if (fstat(descriptor_, &locked) != 0 || stat(path.c_str(), &current) != 0 ||
        locked.st_ino == current.st_ino)
      return;
    close(descriptor_);
  }
}

ReplacementLock::~ReplacementLock() { close(descriptor_); }

AppendFile::AppendFile(std::filesystem::path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_write_error(path_);
  // Some cluster file systems do not support flock(), so only EWOULDBLOCK is an error.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw_error(ErrorCode::job_failed,
                "another process is writing {}. Give each process its own file.", path_.string());
  }
}

AppendFile::~AppendFile() { close(descriptor_); }

void AppendFile::append_record(std::string_view record) const {
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  // Exceeding RLIMIT_FSIZE would raise SIGXFSZ, which terminates the application.
  rlimit size_limit{};
  if (size >= 0 && getrlimit(RLIMIT_FSIZE, &size_limit) == 0 &&
      size + record.size() > size_limit.rlim_cur) {
    errno = EFBIG;
    throw_write_error(path_);
  }
  while (!record.empty()) {
    const ssize_t written_bytes = write(descriptor_, record.data(), record.size());
    if (written_bytes < 0 && errno == EINTR) continue;
    if (written_bytes < 0) {
      const int saved_errno = errno;
      std::ignore = ftruncate(descriptor_, size);
      errno = saved_errno;
      throw_write_error(path_);
    }
    record.remove_prefix(written_bytes);
  }
}

void AppendFile::flush_to_disk() const {
  if (fsync(descriptor_) != 0) throw_write_error(path_);
}

}  // namespace solver_advisor::io
