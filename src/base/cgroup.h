/* Linux's control groups, in versions 1 and 2. */
#ifndef PLANLAB_BASE_CGROUP_H
#define PLANLAB_BASE_CGROUP_H

#include <stddef.h>

/* SIZE_MAX if there is none. `memberships` is a file like /proc/self/cgroup, and `root` a folder
 * like /sys/fs/cgroup. */
size_t cgroup_memory_limit(const char *memberships, const char *root);

#endif
