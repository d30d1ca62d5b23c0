// Two workers wait inside `catch` blocks on one thread, and leave them in the order in which they entered. Each must
// then rethrow its own exception.
#include "mayfly.h"

#include <cstdio>
#include <poll.h>
#include <stdexcept>
#include <string>

namespace {

mf_waker *waiting; // only the one carrier touches it

void wake_the_other_and_wait(mf_context *cx) {
    mf_waker *other = waiting, *own = waiting = mf_waker_new(cx);
    if (other) mf_waker_wake(other);
    mf_waker_wait(cx, own, -1);
    mf_waker_free(own);
    mf_waker_free(own);
    if (!other) mf_waker_wake(waiting);
}

mf_value rethrow_after_waiting(mf_context *cx, void *name) {
    try {
        try {
            throw std::runtime_error(static_cast<const char *>(name));
        } catch (...) {
            wake_the_other_and_wait(cx);
            throw;
        }
    } catch (const std::exception &error) {
        return mf_string(cx, error.what());
    }
}

} // namespace

int main() {
    mf_runtime_options options{};
    options.size = sizeof options;
    options.carriers = 1;
    mf_runtime *runtime = mf_runtime_new(&options);
    std::string names[] = {"first", "second"};
    mf_worker *workers[2];
    for (int i = 0; i < 2; i++) {
        workers[i] = mf_worker_new(runtime, nullptr);
        mf_worker_post(workers[i], rethrow_after_waiting, nullptr, names[i].data());
    }
    int failures = 0;
    for (int i = 0; i < 2; i++) {
        pollfd results = {mf_runtime_fd(runtime), POLLIN, 0};
        if (poll(&results, 1, 120000) != 1) return 1;
        mf_result *result = mf_runtime_next_result(runtime);
        std::string wanted = static_cast<const char *>(mf_result_data(result));
        if (wanted != mf_result_text(result)) failures++, printf("%s got %s\n", wanted.c_str(), mf_result_text(result));
        mf_result_free(result);
    }
    for (mf_worker *worker : workers) mf_worker_free(worker);
    mf_runtime_free(runtime);
    return failures;
}
