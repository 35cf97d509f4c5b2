#include "sim/spec/runtime.h"

const char *const ON_SIGTERM_NAMES[] = {
    [SIGTERM_CLOSE] = "close", [SIGTERM_EXIT] = "exit", [SIGTERM_SERVE] = "serve", NULL};

const Runtime RUNTIME_UNNAMED = {.workers = SERVICE_UNLIMITED, .cores = CORES_OF_LIMIT};

const Runtime RUNTIMES[RUNTIME_COUNT] = {
    /* One event loop, with no handler for SIGTERM. */
    {.name = "node", .workers = SERVICE_UNLIMITED, .cores = CORES_ONE, .on_sigterm = SIGTERM_EXIT},
    /* Sync workers. */
    {.name = "gunicorn", .shares_cores = true, .workers = 1, .cores = CORES_OF_NODE},
    /* A thread for each request, from a pool. */
    {.name = "jvm", .shares_cores = true, .workers = 200, .cores = CORES_OF_NODE},
    {.name = "go", .shares_cores = true, .workers = SERVICE_UNLIMITED, .cores = CORES_OF_LIMIT},
    /* One asyncio loop. Its docs/server-behavior.md: no limit on concurrency, and a graceful shutdown. */
    {.name = "uvicorn", .workers = SERVICE_UNLIMITED, .cores = CORES_ONE},
    /* Its README.md: 5 threads on MRI, whose lock lets one run at a time. Its docs/kubernetes.md: SIGTERM. */
    {.name = "puma", .shares_cores = true, .workers = 5, .cores = CORES_ONE},
    /* www.conf: pm.max_children = 5. php-fpm(8): SIGTERM ends it at once. Many images send SIGQUIT instead,
     * but php-fpm.conf gives the children no time for it: process_control_timeout = 0. */
    {.name = "php-fpm",
     .shares_cores = true,
     .workers = 5,
     .cores = CORES_OF_NODE,
     .on_sigterm = SIGTERM_EXIT},
    /* Kestrel: no MaxConcurrentConnections, and the Generic Host drains it. Environment.ProcessorCount is the
     * CPU limit rounded up. */
    {.name = "dotnet", .shares_cores = true, .workers = SERVICE_UNLIMITED, .cores = CORES_OF_LIMIT},
};
