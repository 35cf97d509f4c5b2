#include "sim/spec/runtime.h"

#include <glib.h>
#include <string.h>

const char *const ON_SIGTERM_NAMES[] = {
    [SIGTERM_CLOSE] = "close", [SIGTERM_EXIT] = "exit", [SIGTERM_SERVE] = "serve", NULL};

const Runtime RUNTIME_UNNAMED = {.workers = SERVER_UNLIMITED, .cores = CORES_OF_LIMIT};

const Runtime RUNTIMES[RUNTIME_COUNT] = {
    /* One event loop, with no handler for SIGTERM. */
    {.name = "node",
     .workers = SERVER_UNLIMITED,
     .cores = CORES_ONE,
     .on_sigterm = SIGTERM_EXIT,
     .programs = "node nodejs npm",
     .images = "node:*"},
    /* Sync workers. */
    {.name = "gunicorn", .shares_cores = true, .workers = 1, .cores = CORES_OF_NODE, .programs = "gunicorn"},
    /* A thread for each request, from a pool. */
    {.name = "jvm",
     .shares_cores = true,
     .workers = 200,
     .cores = CORES_OF_NODE,
     .programs = "java",
     .images = "openjdk:* eclipse-temurin:* amazoncorretto:* tomcat:*"},
    {.name = "go",
     .shares_cores = true,
     .workers = SERVER_UNLIMITED,
     .cores = CORES_OF_LIMIT,
     .images = "golang:*"},
    /* One asyncio loop. Its docs/server-behavior.md: no limit on concurrency, and a graceful shutdown. */
    {.name = "uvicorn", .workers = SERVER_UNLIMITED, .cores = CORES_ONE, .programs = "uvicorn"},
    /* Its README.md: 5 threads on MRI, whose lock lets one run at a time. Its docs/kubernetes.md: SIGTERM. */
    {.name = "puma", .shares_cores = true, .workers = 5, .cores = CORES_ONE, .programs = "puma"},
    /* www.conf: pm.max_children = 5. php-fpm(8): SIGTERM ends it at once. Many images send SIGQUIT instead,
     * but php-fpm.conf gives the children no time for it: process_control_timeout = 0. */
    {.name = "php-fpm",
     .shares_cores = true,
     .workers = 5,
     .cores = CORES_OF_NODE,
     .on_sigterm = SIGTERM_EXIT,
     .programs = "php-fpm*",
     .images = "php-fpm:* php:*fpm*"},
    /* Kestrel: no MaxConcurrentConnections, and the Generic Host drains it. Environment.ProcessorCount is the
     * CPU limit rounded up. */
    {.name = "dotnet",
     .shares_cores = true,
     .workers = SERVER_UNLIMITED,
     .cores = CORES_OF_LIMIT,
     .programs = "dotnet",
     .images = "aspnet:*"},
};

/* Words that only lead up to the program. */
static const char LAUNCHERS[] = "sh bash -c -- exec tini dumb-init python python3* -m bundle *entrypoint*";

static bool matches(const char *patterns, const char *text)
{
    g_auto(GStrv) each = g_strsplit(patterns ? patterns : "", " ", -1);
    for (char **pattern = each; *pattern; pattern++) {
        if (g_pattern_match_simple(*pattern, text)) {
            return true;
        }
    }
    return false;
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const Runtime *guess_by_command(const char *command)
{
    g_auto(GStrv) words = g_strsplit_set(command, " \t\n", -1);
    char **word = words;
    while (*word && (**word == '\0' || matches(LAUNCHERS, last_part(*word)))) {
        word++;
    }
    for (size_t i = 0; *word && i < RUNTIME_COUNT; i++) {
        if (matches(RUNTIMES[i].programs, last_part(*word))) {
            return &RUNTIMES[i];
        }
    }
    return NULL;
}

const Runtime *runtime_guess(const Container *container)
{
    if (container->command) {
        /* Under these options gunicorn's workers are not the sync ones of its row. */
        const bool other_workers =
            matches("*gunicorn*-k* *gunicorn*--worker-class* *gunicorn*--threads*", container->command);
        return other_workers ? NULL : guess_by_command(container->command);
    }
    const char *name = last_part(container->image);
    g_autofree char *tagged = g_strconcat(name, strchr(name, ':') ? "" : ":latest", NULL);
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        if (matches(RUNTIMES[i].images, tagged)) {
            return &RUNTIMES[i];
        }
    }
    return NULL;
}
