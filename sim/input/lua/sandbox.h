/* A Lua state that cannot reach files or processes, is bounded in memory, instructions and time, and gives
 * the same answers each time it runs. One thread uses it at a time. */
#pragma once

#include <lua.h>

#include "sim/input/document/value.h"

typedef struct Sandbox Sandbox;

typedef struct {
    const char *text;
    const char *name; /* interned: a file, or an option */
    bool is_file;     /* else its lines are not worth naming */
} Source;

/* Runs the source and leaves what it returns on the stack. Only a `first_run` notes where tables are made,
 * and lets the source print. NULL on failure. */
Sandbox *sandbox_run(const Source *source, bool first_run, GError **error);
void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

/* Outside sandbox_call, only operations that cannot raise an error are allowed on it. */
lua_State *sandbox_lua(const Sandbox *sandbox);

/* lua_pcall for one result, with a fresh budget. `role`, if not NULL, heads the message. */
bool sandbox_call(Sandbox *sandbox, int arguments, const char *role, GError **error);

Origin sandbox_origin(const Sandbox *sandbox, int line);

/* The line on which the table at `index` was made, or 0. */
int sandbox_table_line(const Sandbox *sandbox, int index);

/* The line on which the function on top of the stack begins, or 0. */
int sandbox_function_line(const Sandbox *sandbox);
