#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace solver_advisor::io {

// Returns the file's contents, decompressed if it is gzipped. For a file of at least 128 KiB,
// `validate_prefix` receives the first 128 KiB before the remainder is read, and may throw.
[[nodiscard]] std::string read_file(
    const std::filesystem::path& path,
    const std::function<void(std::string_view)>& validate_prefix = {});

// Replaces the file atomically, so that a crash or a full disk leaves the previous contents intact.
// Preserves the mode, and the owner and group if the process may set them.
void write_file(const std::filesystem::path& path, std::string_view contents);
// Creates the file atomically. Throws if `path` exists.
void write_new_file(const std::filesystem::path& path, std::string_view contents);

// Throws if `output_path` is a regular file that one of `input_paths` also refers to, by any path
// or link. Paths that are empty or do not exist are ignored.
void require_not_input(const std::filesystem::path& output_path,
                       std::span<const std::filesystem::path> input_paths);

// Returns 10 random decimal digits, for file names that must differ between processes and machines.
[[nodiscard]] std::string generate_unique_suffix();

// Creates a directory with mode 0700, and removes it recursively on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// Excludes other holders of this lock while a file is read and then replaced by write_file().
class ReplacementLock {
 public:
  // Creates an empty file if there is none, and waits for the lock.
  explicit ReplacementLock(const std::filesystem::path& path);
  ReplacementLock(const ReplacementLock&) = delete;
  ReplacementLock& operator=(const ReplacementLock&) = delete;
  ~ReplacementLock();

 private:
  int descriptor_ = -1;
};

// An append-only file under an exclusive lock.
class AppendFile {
 public:
  // Creates the file if it does not exist. Throws if another process has locked it.
  explicit AppendFile(std::filesystem::path path);
  AppendFile(const AppendFile&) = delete;
  AppendFile& operator=(const AppendFile&) = delete;
  ~AppendFile();

  // Appends all of `record`, or throws and leaves the file unchanged.
  void append_record(std::string_view record) const;
  void flush_to_disk() const;

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace solver_advisor::io
