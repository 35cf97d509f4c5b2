/* Bounds the CPU time of each call into a script. Lua's hooks do not run inside a library function, such as a
 * pattern that backtracks, so a thread watches from outside. It first asks the call to stop; if that goes
 * unheard, it reports the script and ends the process with the status of bad input, as nothing else
 * can stop a C function safely.
 *
 * So no script may run while results are being written, and a server must run scripts in a child process. */
#pragma once

#include <stdbool.h>

typedef struct Watchdog Watchdog;

/* `name` must outlive the watchdog. */
Watchdog *watchdog_new(const char *name);
void watchdog_free(Watchdog *watchdog);

/* Around each call, on the thread that makes it. */
void watchdog_enter(Watchdog *watchdog);
void watchdog_leave(Watchdog *watchdog);

bool watchdog_overdue(Watchdog *watchdog);
