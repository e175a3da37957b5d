#pragma once

#include <pthread.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace solver_advisor::python {

// Releases the GIL during a call of the library. A daemon thread must not be in such a call while
// the interpreter exits: it would use destroyed objects, and abort on reacquiring the GIL.
class ScopedGilRelease {
 public:
  ScopedGilRelease() {
    const bool may_run =
        exiting_thread == std::thread::id() || exiting_thread == std::this_thread::get_id();
    if (may_run) ++active_call_count;
    thread_state_ = PyEval_SaveThread();
    if (may_run) return;
    for (;;) pause();
  }
  ScopedGilRelease(const ScopedGilRelease&) = delete;
  ScopedGilRelease& operator=(const ScopedGilRelease&) = delete;
  ~ScopedGilRelease() {
    PyEval_RestoreThread(thread_state_);
    --active_call_count;
    active_call_count.notify_all();
  }

  // Makes the interpreter's exit wait for the active calls, and block the later ones of other
  // threads.
  static void register_exit_handler() {
    pthread_atfork(nullptr, nullptr, [] { active_call_count = 0; });
    pybind11::module_::import("atexit").attr("register")(pybind11::cpp_function([] {
      exiting_thread = std::this_thread::get_id();
      const pybind11::gil_scoped_release release;
      while (const int count = active_call_count) active_call_count.wait(count);
    }));
  }

 private:
  static inline std::atomic<int> active_call_count = 0;
  // The GIL protects this.
  static inline std::thread::id exiting_thread;
  PyThreadState* thread_state_;
};

}  // namespace solver_advisor::python
