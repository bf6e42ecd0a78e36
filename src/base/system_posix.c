/* The one file with POSIX calls. Those that only Linux has are optional. */
#define _GNU_SOURCE          /* NOLINT(bugprone-reserved-identifier): the C library's own switch */
#define _FILE_OFFSET_BITS 64 /* NOLINT(bugprone-reserved-identifier): likewise */

#include "base/system.h"

#include "base/bounds.h"
#include "base/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* ---- The machine ---- */

static double count_processors(void) {
#ifdef CPU_COUNT_S
    cpu_set_t allowed[16]; /* one has room for 1,024, and the call fails if that is too few */
    if (sched_getaffinity(0, sizeof allowed, allowed) == 0)
        return CPU_COUNT_S(sizeof allowed, allowed);
#endif
    return fmax((double)sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static double measure_memory(void) {
    const long pages = sysconf(_SC_PHYS_PAGES);
    double memory = pages > 0 ? (double)pages * (double)sysconf(_SC_PAGESIZE) : 2048.0 * MIB;
    /* Half, because code, stacks and the allocator's reserves count against these too. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        memory = fmin(memory, (double)limit.rlim_cur / 2);
    if (getrlimit(RLIMIT_DATA, &limit) == 0)
        memory = fmin(memory, (double)limit.rlim_cur / 2);
    return fmin(memory, (double)SIZE_MAX / 2);
}

Machine lr_system_machine(void) {
    const GroupLimits group = lr_cgroup_limits("");
    return (Machine){(size_t)fmin(count_processors(), group.processors),
                     (size_t)fmin(measure_memory(), group.memory)};
}

void lr_system_prefer_huge_pages([[maybe_unused]] void *memory, [[maybe_unused]] size_t size) {
#ifdef MADV_HUGEPAGE
    const size_t page = 2 * MIB;
    const size_t gap = page - (uintptr_t)memory % page;
    if (size > gap + page)
        madvise((char *)memory + gap, (size - gap) / page * page, MADV_HUGEPAGE);
#else
#endif
}

static_assert(sizeof(pthread_t) <= sizeof(uintmax_t), "a Thread has room for its handle");

static void *run_thread(void *argument) {
    const Thread *thread = argument;
    thread->body(thread->state);
    return nullptr;
}

bool lr_system_start_thread(Thread *thread) {
    pthread_t handle;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, MIB);
    const bool has_started = pthread_create(&handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    if (has_started)
        memcpy(&thread->handle, &handle, sizeof handle);
    return has_started;
}

void lr_system_join_thread(const Thread *thread) {
    pthread_t handle;
    memcpy(&handle, &thread->handle, sizeof handle);
    pthread_join(handle, nullptr);
}

void lr_system_pause(unsigned attempts) {
    if (attempts > WAKEFUL_ATTEMPTS)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, nullptr);
    else if (attempts > 500)
        sched_yield();
}

/* ---- Reading ---- */

bool lr_system_file_state(FILE *file, FileState *state) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode) || ftello(file) != 0)
        return false;
#ifdef __APPLE__
    const struct timespec modified = status.st_mtimespec;
#else
    const struct timespec modified = status.st_mtim;
#endif
    *state = (FileState){(uint64_t)status.st_size,
                         (uint64_t)modified.tv_sec * 1000000000U + (uint64_t)modified.tv_nsec};
    return true;
}

static FILE *open_stream(int descriptor, const char *mode) {
    FILE *file = descriptor < 0 ? nullptr : fdopen(descriptor, mode);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

static int make_temporary(char path[PATH_CAPACITY]) {
    const char *folder = getenv("TMPDIR");
    snprintf(path, PATH_CAPACITY, "%s/lrtrain-XXXXXX", folder && *folder ? folder : "/tmp");
    return mkstemp(path);
}

FILE *lr_system_temporary_file(void) {
    char path[PATH_CAPACITY];
    const int descriptor = make_temporary(path);
    if (descriptor >= 0)
        unlink(path);
    return open_stream(descriptor, "w+b");
}

bool lr_system_read_at(FILE *file, uint64_t offset, void *into, size_t size) {
    for (size_t done = 0; done < size;) {
        errno = 0;
        const ssize_t got =
            pread(fileno(file), (char *)into + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool lr_system_write_at(FILE *file, uint64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t put =
            pwrite(fileno(file), (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* After a call that failed: whether it only came too soon, and may now be made again. */
static bool waited_for(int descriptor, short event) {
    return errno == EINTR ||
           (errno == EAGAIN &&
            (poll(&(struct pollfd){descriptor, event, 0}, 1, -1) >= 0 || errno == EINTR));
}

size_t lr_system_read(FILE *stream, void *into, size_t size) {
    size_t done = 0;
    while ((done += fread((char *)into + done, 1, size - done, stream)) < size && ferror(stream) &&
           waited_for(fileno(stream), POLLIN))
        clearerr(stream);
    return done;
}

bool lr_system_write(FILE *stream, const void *bytes, size_t size) {
    const int descriptor = fileno(stream);
    if (descriptor < 0 || !(fcntl(descriptor, F_GETFL) & O_NONBLOCK))
        return fwrite(bytes, 1, size, stream) == size;
    /* Past the stream's buffer, which may drop what a write refuses. */
    bool ok = fflush(stream) == 0;
    for (size_t done = 0; ok && done < size;) {
        const ssize_t put = write(descriptor, (const char *)bytes + done, size - done);
        done += put > 0 ? (size_t)put : 0;
        ok = put >= 0 || waited_for(descriptor, POLLOUT);
    }
    return ok;
}

Converter *lr_system_converter(const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    return (intptr_t)converter == -1 ? nullptr : (Converter *)converter;
}

Conversion lr_system_convert(Converter *converter, char **input, size_t *input_size, char **output,
                             size_t *output_size) {
    const size_t result = iconv((iconv_t)converter, input, input_size, output, output_size);
    if (result != (size_t)-1 || errno == EINVAL) /* the rest of a character is yet to come */
        return CONVERTED;
    return errno == E2BIG ? CONVERSION_NEEDS_ROOM : CONVERSION_INVALID;
}

void lr_system_converter_free(Converter *converter) {
    iconv_close((iconv_t)converter);
}

/* ---- Writing ---- */

static bool find_file(const char *path, struct stat *status) {
    const int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status);
    return result == 0 && S_ISREG(status->st_mode);
}

static bool is_same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool lr_system_same_file(const char *first, const char *second) {
    struct stat a, b;
    return find_file(first, &a) && find_file(second, &b) && is_same_inode(&a, &b);
}

FILE *lr_system_standard_stream(const char *path) {
    FILE *const streams[] = {stdout, stderr};
    struct stat named, open;
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (stat(path, &named) == 0 && fstat(fileno(streams[i]), &open) == 0 &&
            is_same_inode(&named, &open))
            return streams[i];
    return nullptr;
}

/* Spells the path's folder without links or dots, if it exists and that leaves room. */
static void resolve_folder(char path[PATH_CAPACITY]) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_CAPACITY], resolved[PATH_CAPACITY];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (realpath(folder, resolved) &&
        snprintf(folder, sizeof folder, "%s/%s", resolved, name) < LONGEST_PATH)
        memcpy(path, folder, sizeof folder);
}

static bool follow_link(char path[PATH_CAPACITY]) {
    char link[PATH_CAPACITY];
    const ssize_t size = readlink(path, link, sizeof link);
    const char *slash = strrchr(path, '/');
    const size_t folder = size > 0 && *link != '/' && slash ? (size_t)(slash + 1 - path) : 0;
    if (size <= 0 || folder + (size_t)size > LONGEST_PATH)
        return false;
    memcpy(path + folder, link, (size_t)size);
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): checked above */
    path[folder + (size_t)size] = '\0';
    return true;
}

bool lr_system_replaceable(const char *path, char target[PATH_CAPACITY]) {
    constexpr int MOST_LINKS = 40; /* a loop of them fails when the file is made */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return false;
    snprintf(target, PATH_CAPACITY, "%s", path);
    int links = 0;
    do {
        resolve_folder(target);
        if (strncmp(target, "/dev/fd/", 8) == 0 || strncmp(target, "/proc/", 6) == 0)
            return false;
    } while (links++ < MOST_LINKS && follow_link(target));
    return true;
}

/* A group that cannot be kept passes none of its rights on to the group that takes its place. */
static void copy_access(int descriptor, const struct stat *original) {
    const bool keeps_group = fchown(descriptor, original->st_uid, original->st_gid) == 0 ||
                             fchown(descriptor, (uid_t)-1, original->st_gid) == 0;
    const mode_t mode = original->st_mode & 0777, as_others = (mode & S_IRWXO) << 3;
    fchmod(descriptor, keeps_group ? mode : mode & (S_IRWXU | as_others | S_IRWXO));
}

FILE *lr_system_create_like(const char *path, const char *original) {
    struct stat status;
    const bool exists = stat(original, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return nullptr;
    }
    if (exists ? access(original, W_OK) != 0 : errno != ENOENT)
        return nullptr;
    const int descriptor =
        open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (descriptor >= 0 && exists)
        copy_access(descriptor, &status);
    return open_stream(descriptor, "wb");
}

bool lr_system_sync(FILE *file) {
    /* EINVAL is from a file system that has no such call. */
    return fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
}

void lr_system_set_write_signals(void) {
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
}

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

void lr_system_hold_interrupts(bool hold) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        /* One that is ignored, as under nohup, must not be left pending. */
        if (sigaction(interrupts[i], nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, interrupts[i]);
    }
    pthread_sigmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &set, nullptr);
}

bool lr_system_interrupted(void) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        if (sigismember(&pending, interrupts[i]))
            return true;
    return false;
}

size_t lr_system_terminal_width(FILE *stream) {
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

/* ---- Other programs ---- */

extern char **environ; /* NOLINT(readability-redundant-declaration): only some headers have it */

/* The variable and the command reach the shell as arguments, so neither needs quoting. */
static int start_shell(const ShellCommand *command, char *path, const sigset_t *mask,
                       pid_t *child) {
    char script[] = "export \"$1=$2\"; exec /bin/sh -c \"$3\"", name[] = "sh", option[] = "-c";
    char *variable = strdup(command->variable), *text = strdup(command->text);
    char *const arguments[] = {name, option, script, name, variable, path, text, nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int failure = variable && text ? posix_spawn_file_actions_init(&actions) : ENOMEM;
    if (!failure) {
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigmask(&attributes, mask);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
        if (!(failure = posix_spawn_file_actions_adddup2(&actions, fileno(command->input),
                                                         STDIN_FILENO)) &&
            !(failure = posix_spawn_file_actions_adddup2(&actions, fileno(command->output),
                                                         STDOUT_FILENO)))
            failure = posix_spawn(child, "/bin/sh", &actions, &attributes, arguments, environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
    }
    free(variable);
    free(text);
    return failure;
}

/* An interrupt that is being held is passed on, and ends the wait. */
static int wait_for(pid_t child, int *status) {
    /* In nanoseconds. */
    constexpr int FIRST_NAP = 100'000;
    constexpr int LONGEST_NAP = 20'000'000;
    pid_t ended;
    for (long nap = FIRST_NAP; !(ended = waitpid(child, status, WNOHANG));
         nap += nap < LONGEST_NAP ? nap / 16 : 0) {
        if (lr_system_interrupted()) {
            kill(child, SIGTERM);
            return EINTR;
        }
        nanosleep(&(struct timespec){.tv_nsec = nap}, nullptr);
    }
    *status = WIFSIGNALED(*status) ? 128 + WTERMSIG(*status) : WEXITSTATUS(*status);
    return ended < 0 ? errno : 0;
}

bool lr_system_run(const ShellCommand *command, int *status) {
    char path[PATH_CAPACITY];
    sigset_t mask;
    pid_t child = 0;
    *status = 0;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    lr_system_hold_interrupts(true);
    const int descriptor = make_temporary(path);
    FILE *file = open_stream(descriptor, "wb");
    int failure = file && lr_system_write_at(file, 0, command->contents, command->size) ? 0 : errno;
    if (file)
        fclose(file);
    if (!failure && !(failure = start_shell(command, path, &mask, &child)))
        failure = wait_for(child, status);
    if (descriptor >= 0)
        unlink(path);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    errno = failure;
    return !failure;
}
