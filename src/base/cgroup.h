/* The limits that Linux's control groups, version 1 or 2, put on this process. */
#ifndef BASE_CGROUP_H
#define BASE_CGROUP_H

/* Each is infinite where there is none. */
typedef struct {
    double processors, memory;
} GroupLimits;

/* The tightest of the process's own group and those above it. `root` goes before /proc and /sys. */
GroupLimits lr_cgroup_limits(const char *root);

#endif
