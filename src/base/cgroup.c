/* The memory that Linux lets a process use before it kills it. */
#include "base/cgroup.h"

#include "base/context.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* SIZE_MAX for a file that is missing or says "max". */
static size_t number_in_file(const char *path) {
    char digits[32] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        digits[fread(digits, 1, sizeof digits - 1, file)] = '\0';
        fclose(file);
    }
    size_t number = strtoull(digits, nullptr, 10);
    return number ? number : SIZE_MAX;
}

/* The limits of a group's ancestors bind it too. In a container only the last of them may be there,
 * since the container's own group is mounted as the root. */
static size_t least_limit(const char *root, const char *hierarchy, char *group, const char *file) {
    size_t least = SIZE_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        if (snprintf(path, sizeof path, "%s%s%s/%s", root, hierarchy, group, file) < PATH_MAX) {
            size_t limit = number_in_file(path);
            least = MIN(least, limit);
        }
    }
    return least;
}

/* A line is "4:memory:/group" in version 1, and "0::/group" in version 2. */
size_t cgroup_memory_limit(const char *memberships, const char *root) {
    size_t least = SIZE_MAX;
    FILE *file = fopen(memberships, "re");
    if (!file) {
        return least;
    }
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        size_t limit = SIZE_MAX;
        if (group && !*controllers) {
            limit = least_limit(root, "", group, "memory.max");
        } else if (group && strstr(controllers, "memory")) {
            limit = least_limit(root, "/memory", group, "memory.limit_in_bytes");
        }
        least = MIN(least, limit);
    }
    fclose(file);
    return least;
}
