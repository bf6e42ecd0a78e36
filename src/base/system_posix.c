/* The one file with POSIX calls. Those that only Linux has are optional. */
#define _GNU_SOURCE          /* NOLINT(bugprone-reserved-identifier): the C library's own switch */
#define _FILE_OFFSET_BITS 64 /* NOLINT(bugprone-reserved-identifier): likewise */

#include "base/system.h"

#include "base/bounds.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* ---- The machine ---- */

/* The first line of a small file, or "" if it cannot be read. */
static void read_line(const char *path, char *line, size_t capacity) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = file < 0 ? 0 : read(file, line, capacity - 1);
    line[size < 0 ? 0 : size] = '\0';
    line[strcspn(line, "\n")] = '\0';
    if (file >= 0)
        close(file);
}

size_t lr_system_processors(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
#else
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    size_t count = online > 0 ? (size_t)online : 1;
#endif
    char line[64];
    char *rest;
    read_line("/sys/fs/cgroup/cpu.max", line, sizeof line);
    const size_t quota = strtoul(line, &rest, 10);
    const size_t period = strtoul(rest, NULL, 10);
    return quota && period ? smaller(count, divide_up(quota, period)) : count;
}

static uint64_t within_file_limit(uint64_t memory, const char *path) {
    char line[64];
    read_line(path, line, sizeof line);
    const uint64_t limit = strtoull(line, NULL, 10);
    return limit && limit < memory ? limit : memory;
}

/* A limit may be set on the process's control group or on any above it. */
static uint64_t within_group_limits(uint64_t memory) {
    char group[512];
    read_line("/proc/self/cgroup", group, sizeof group);
    if (strncmp(group, "0::", 3) != 0)
        strcpy(group, "0::/");
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[sizeof group + 32];
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group + 3);
        memory = within_file_limit(memory, path);
    }
    return within_file_limit(memory, "/sys/fs/cgroup/memory/memory.limit_in_bytes");
}

size_t lr_system_memory(void) {
    const long pages = sysconf(_SC_PHYS_PAGES);
    uint64_t memory = pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : 2048 * MIB;
    memory = within_group_limits(memory);
    /* Half, because code, stacks and the allocator's reserves count against these too. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / 2 < memory)
        memory = limit.rlim_cur / 2;
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur / 2 < memory)
        memory = limit.rlim_cur / 2;
    return memory < SIZE_MAX / 2 ? (size_t)memory : SIZE_MAX / 2;
}

void lr_system_prefer_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    const size_t page = 2 * MIB;
    const size_t gap = page - (uintptr_t)memory % page;
    if (size > gap + page)
        madvise((char *)memory + gap, (size - gap) / page * page, MADV_HUGEPAGE);
#else
    (void)memory, (void)size;
#endif
}

typedef struct {
    void (*body)(void *);
    void *state;
} Call;

static void *make_call(void *argument) {
    const Call *call = argument;
    call->body(call->state);
    return NULL;
}

void lr_system_in_parallel(unsigned count, void (*body)(void *), void *state) {
    Call call = {body, state};
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    pthread_attr_t attributes;
    if (count > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, MIB);
        while (started + 1 < smaller(count, MAX_THREADS) &&
               pthread_create(&threads[started], &attributes, make_call, &call) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    body(state);
    while (started)
        pthread_join(threads[--started], NULL);
}

void lr_system_pause(unsigned attempts) {
    if (attempts > 4000)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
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
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

FILE *lr_system_temporary_file(void) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_CAPACITY];
    snprintf(path, sizeof path, "%s/lrtrain-XXXXXX", folder && *folder ? folder : "/tmp");
    const int descriptor = mkstemp(path);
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

Converter *lr_system_converter(const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    return (intptr_t)converter == -1 ? NULL : (Converter *)converter;
}

Conversion lr_system_convert(Converter *converter, char **input, size_t *input_size, char **output,
                             size_t *output_size) {
    const size_t result = iconv((iconv_t)converter, input, input_size, output, output_size);
    return result == (size_t)-1 && errno == EILSEQ ? CONVERSION_INVALID : CONVERTED;
}

void lr_system_converter_free(Converter *converter) {
    iconv_close((iconv_t)converter);
}

/* ---- Writing ---- */

static bool find_file(const char *path, struct stat *status) {
    const int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status);
    return result == 0 && S_ISREG(status->st_mode);
}

bool lr_system_same_file(const char *first, const char *second) {
    struct stat a, b;
    return find_file(first, &a) && find_file(second, &b) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool lr_system_replaceable(const char *path, char target[PATH_CAPACITY]) {
    struct stat status;
    snprintf(target, PATH_CAPACITY, "%s", path);
    if (stat(path, &status) != 0) {
        /* A file yet to be made is known by its folder. */
        const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
        char folder[PATH_CAPACITY], resolved[PATH_CAPACITY];
        snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
        if (realpath(folder, resolved) &&
            snprintf(target, PATH_CAPACITY, "%s/%s", resolved, name) >= PATH_CAPACITY - 64)
            snprintf(target, PATH_CAPACITY, "%s", path);
        return true;
    }
    const bool is_open_stream =
        strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
    if (is_open_stream || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return false;
    return realpath(path, target) != NULL;
}

FILE *lr_system_create_like(const char *path, const char *original) {
    struct stat status;
    const bool exists = stat(original, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return NULL;
    }
    if (exists ? access(original, W_OK) != 0 : errno != ENOENT)
        return NULL;
    const int descriptor =
        open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (descriptor >= 0 && exists)
        fchmod(descriptor, status.st_mode & 0777);
    return open_stream(descriptor, "wb");
}

void lr_system_report_write_signals(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

void lr_system_hold_interrupts(bool hold) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        /* One that is ignored, as under nohup, must not be left pending. */
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, interrupts[i]);
    }
    pthread_sigmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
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
