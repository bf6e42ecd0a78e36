/* Included ahead of every source file of the faulty build. LRTRAIN_FAULT="KIND N" makes the Nth
 * event of that kind go wrong:
 *   alloc, write, thread   it fails; a thread, from then on
 *   rename, sync           likewise
 *   sigint, sigterm        the signal comes with the Nth write
 *   change                 the file LRTRAIN_VICTIM grows at the Nth read
 * At exit it reports on standard error if that never happened, or if memory leaked. */
#ifndef FAULTS_INJECT_H
#define FAULTS_INJECT_H

#define _GNU_SOURCE          /* NOLINT(bugprone-reserved-identifier): as in system_posix.c */
#define _FILE_OFFSET_BITS 64 /* NOLINT(bugprone-reserved-identifier): likewise */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

bool fault_strikes(const char *kind);
bool write_fails(void);
void before_read(void);
void *track_block(void *block, bool is_new);
void *forget_block(void *block);

#ifndef FAULTS_IMPLEMENTATION

#ifdef _REENTRANT
#include <pthread.h>
#include <unistd.h>
#define pread(...) (before_read(), pread(__VA_ARGS__))
#define pwrite(...) (write_fails() ? -1 : pwrite(__VA_ARGS__))
#define fsync(descriptor) (fault_strikes("sync") ? (errno = EIO, -1) : fsync(descriptor))
#define mkstemp(...) (write_fails() ? -1 : mkstemp(__VA_ARGS__))
#define pthread_create(...) (fault_strikes("thread") ? EAGAIN : pthread_create(__VA_ARGS__))
#endif

static inline void *faulty_realloc(void *old, size_t size) {
    const bool is_new = !old;
    return fault_strikes("alloc") ? nullptr : track_block(realloc(old, size), is_new);
}

#define calloc(...) (fault_strikes("alloc") ? nullptr : track_block(calloc(__VA_ARGS__), true))
#define realloc faulty_realloc
#define free(block) free(forget_block(block))
#define rename(...) (fault_strikes("rename") ? (errno = EPERM, -1) : rename(__VA_ARGS__))
#define fread(...) (before_read(), fread(__VA_ARGS__))
#define fwrite(...) (write_fails() ? 0 : fwrite(__VA_ARGS__))
#define fflush(stream) (write_fails() ? EOF : fflush(stream))

#endif

#endif
