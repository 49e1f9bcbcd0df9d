#include "gpu/guard.h"

#ifdef _WIN32

void khora_open_guard(gpu_guard* guard) {
    *guard = (gpu_guard){};
}

bool khora_guard(gpu_guard*, guarded_call* call, void* state) {
    call(state);
    return true;
}

bool khora_guard_in_place(guarded_call* call, void* state) {
    call(state);
    return true;
}

void khora_close_guard(gpu_guard*) {
}

#else

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

// A signal's handler belongs to the whole process, so this is the one thing that devices share.
static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static int handler_users;
static bool handler_installed;
static struct sigaction earlier_handler;
static thread_local gpu_guard* guard_of_thread;
static thread_local sigjmp_buf* way_back;

static void pass_on(int number, siginfo_t* info, void* context) {
    if (earlier_handler.sa_handler == SIG_DFL) {
        sigaction(number, &earlier_handler, nullptr);
        raise(number);
    } else if (earlier_handler.sa_flags & SA_SIGINFO) {
        earlier_handler.sa_sigaction(number, info, context);
    } else if (earlier_handler.sa_handler != SIG_IGN) {
        earlier_handler.sa_handler(number);
    }
}

static void on_abort(int number, siginfo_t* info, void* context) {
    gpu_guard* guard = guard_of_thread;
    if ((!guard && !way_back) || info->si_pid != getpid()) {
        pass_on(number, info, context);
        return;
    }
    if (way_back) {
        siglongjmp(*way_back, 1);
    }
    guard->aborted = true;
    sem_post(&guard->answered);
    for (;;) {
        pause();
    }
}

void khora_open_guard(gpu_guard* guard) {
    *guard = (gpu_guard){};
    pthread_mutex_lock(&handler_lock);
    handler_users++;
    if (!handler_installed) {
        struct sigaction ours = {.sa_sigaction = on_abort, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
        handler_installed = sigaction(SIGABRT, &ours, &earlier_handler) == 0;
    }
    pthread_mutex_unlock(&handler_lock);
}

// A handler that was installed over ours may pass signals on to it, and then both stay.
static void release_handler() {
    pthread_mutex_lock(&handler_lock);
    struct sigaction current;
    if (--handler_users == 0 && sigaction(SIGABRT, nullptr, &current) == 0) {
        if (current.sa_sigaction == on_abort) {
            sigaction(SIGABRT, &earlier_handler, nullptr);
        }
        handler_installed = current.sa_sigaction != on_abort && current.sa_handler != earlier_handler.sa_handler;
    }
    pthread_mutex_unlock(&handler_lock);
}

static void wait_for(sem_t* semaphore) {
    while (sem_wait(semaphore) != 0) {
    }
}

static bool wait_at_most(sem_t* semaphore, int seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    while (sem_timedwait(semaphore, &deadline) != 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static void* serve(void* state) {
    gpu_guard* guard = state;
    for (wait_for(&guard->asked); guard->call; wait_for(&guard->asked)) {
        guard_of_thread = guard;
        guard->call(guard->state);
        guard_of_thread = nullptr;
        sem_post(&guard->answered);
    }
    return nullptr;
}

static void tear_down(gpu_guard* guard) {
    sem_destroy(&guard->asked);
    sem_destroy(&guard->answered);
    guard->running = false;
}

// The program's own signals go to its own threads.
static bool start(gpu_guard* guard) {
    sem_init(&guard->asked, 0, 0);
    sem_init(&guard->answered, 0, 0);
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    const int faults[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    guard->running = pthread_create(&guard->thread, nullptr, serve, guard) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (!guard->running) {
        tear_down(guard);
    }
    return guard->running;
}

bool khora_guard(gpu_guard* guard, guarded_call* call, void* state) {
    if (!guard->running && !start(guard)) {
        return khora_guard_in_place(call, state);
    }
    guard->call = call;
    guard->state = state;
    guard->aborted = false;
    sem_post(&guard->asked);
    if (guard->patience == 0) {
        wait_for(&guard->answered);
    } else if (!wait_at_most(&guard->answered, guard->patience)) {
        pthread_detach(guard->thread);
        guard->running = false;
        guard->stuck = true;
        return false;
    }
    if (guard->aborted) {
        pthread_detach(guard->thread);
        tear_down(guard);
    }
    return !guard->aborted;
}

bool khora_guard_in_place(guarded_call* call, void* state) {
    sigjmp_buf here;
    if (sigsetjmp(here, 0) != 0) {
        way_back = nullptr;
        return false;
    }
    way_back = &here;
    call(state);
    way_back = nullptr;
    return true;
}

void khora_close_guard(gpu_guard* guard) {
    if (guard->running) {
        guard->call = nullptr;
        sem_post(&guard->asked);
        pthread_join(guard->thread, nullptr);
        tear_down(guard);
    }
    release_handler();
}

#endif
