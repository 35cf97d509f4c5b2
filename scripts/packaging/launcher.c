/* bin/hpasim of the self-contained archive. Linked statically, it starts the real program with the loader and
 * the libraries in lib/hpasim, wherever the archive lies. It needs no /proc.
 *
 * The libraries are named on the loader's command line, so that kubectl, helm and gnuplot keep their own. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum {
    STATUS_OTHER = 3,
    LOADER_WORDS = 4
};

static _Noreturn void fail(const char *subject, const char *reason)
{
    fprintf(stderr, "hpasim: %s: %s; expected the whole archive, with lib/ beside bin/\n", subject, reason);
    exit(STATUS_OTHER);
}

static char *join(const char *folder, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0) {
        fail(name, strerror(errno));
    }
    return path;
}

int main(int argc, char **argv)
{
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    char *bin = realpath(started_as, NULL);
    if (!bin) {
        fail(started_as, strerror(errno));
    }
    *strrchr(bin, '/') = '\0';
    char *lib = join(bin, "../lib/hpasim");
    if (strpbrk(lib, ":;")) {
        fprintf(stderr, "hpasim: %s: the loader cannot search a path with \":\" or \";\"; move the folder\n",
                bin);
        return STATUS_OTHER;
    }

    /* Modules for UTF-16 must be of the bundled C library. The host's time zones are likely the newer. */
    setenv("GCONV_PATH", join(lib, "gconv"), 1);
    if (access("/usr/share/zoneinfo/UTC", R_OK) != 0) {
        setenv("TZDIR", join(lib, "zoneinfo"), 0);
    }

    char *loader[LOADER_WORDS] = {join(lib, "ld.so"), "--library-path", lib, join(lib, "hpasim")};
    char **words = calloc(LOADER_WORDS + (size_t)argc + 1, sizeof *words);
    if (!words) {
        fail(started_as, strerror(errno));
    }
    memcpy(words, loader, sizeof loader);
    for (int i = 1; i < argc; i++) {
        words[LOADER_WORDS + i - 1] = argv[i];
    }
    execv(words[0], words);
    fail(words[0], strerror(errno));
}
