#include "base/cgroup.h"

#include "base/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A file of one or two numbers. "max", -1 and a file that is not there all read as infinity. */
typedef struct {
    double first, second;
} Setting;

static Setting read_setting(const char *folder, const char *name) {
    char path[PATH_CAPACITY], line[64] = "", *rest;
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path
                     ? fopen(path, "r")
                     : nullptr;
    if (file) {
        setvbuf(file, path, _IOFBF, sizeof path); /* which saves asking for a size */
        if (!fgets(line, sizeof line, file))
            *line = '\0';
        fclose(file);
    }
    const long long first = strtoll(line, &rest, 10), second = strtoll(rest, nullptr, 10);
    return (Setting){first > 0 ? (double)first : (double)INFINITY,
                     second > 0 ? (double)second : (double)INFINITY};
}

static bool has_controller(const char *list, const char *name) {
    for (const char *at = strstr(list, name); at; at = strstr(at + 1, name))
        if ((at == list || at[-1] == ',') && strcspn(at, ",") == strlen(name))
            return true;
    return false;
}

/* Version 2 has one tree, with no list of controllers. Version 1 has a tree for each list. */
static void tighten(GroupLimits *limits, const char *folder, const char *controllers) {
    Setting cpu = {INFINITY, INFINITY};
    if (!*controllers)
        cpu = read_setting(folder, "cpu.max");
    else if (has_controller(controllers, "cpu"))
        cpu.first = read_setting(folder, "cpu.cfs_quota_us").first;
    if (*controllers && isfinite(cpu.first))
        cpu.second = read_setting(folder, "cpu.cfs_period_us").first;
    if (isfinite(cpu.second))
        limits->processors = fmin(limits->processors, ceil(cpu.first / cpu.second));
    if (!*controllers || has_controller(controllers, "memory"))
        limits->memory =
            fmin(limits->memory,
                 read_setting(folder, *controllers ? "memory.limit_in_bytes" : "memory.max").first);
}

/* The line is "number:controllers:group". A container may see only the top of the group's path. */
static void follow_group(GroupLimits *limits, const char *root, char *line) {
    char *controllers = strchr(line, ':'),
         *group = controllers ? strchr(++controllers, ':') : nullptr;
    if (!group)
        return;
    *group++ = '\0';
    char *end = group + strcspn(group, "\n");
    for (end -= end > group && end[-1] == '/'; end; end = strrchr(group, '/')) {
        char folder[PATH_CAPACITY];
        *end = '\0'; /* NOLINT(clang-analyzer-security.ArrayBound): strcspn stays in the line */
        if (snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers, group) <
            (int)sizeof folder)
            tighten(limits, folder, controllers);
    }
}

GroupLimits lr_cgroup_limits(const char *root) {
    GroupLimits limits = {INFINITY, INFINITY};
    char line[PATH_CAPACITY];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "r");
    if (!groups)
        return limits;
    while (fgets(line, sizeof line, groups))
        follow_group(&limits, root, line);
    fclose(groups);
    return limits;
}
