/* The functions in a script's result, as values that outlive the Lua state they came from.
 *
 * A function is remembered as the path to it from the result. To call it, the script is run again in a state
 * of the caller's own, so threads share nothing that changes. */
#pragma once

#include "models/traffic/curve.h"
#include "sim/input/lua/sandbox.h"
#include "sim/spec/script.h"

typedef struct Program Program;

Program *program_new(const Source *source);
void program_unref(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_unref)

/* Takes over `path`, a list of keys and indexes. Not to be called once threads share the program. */
Value *function_new(Program *program, Origin origin, const Value *path);

/* Another value for the same function, which shares its table. */
Value *function_again(const Value *value);

/* As a hook, valid while the value is; NULL if the value is not a function. */
const Script *function_script(const Value *value);

/* As a load: a reference to the table of function(t) for t = 0 to `seconds` - 1. It is worked out once and
 * then shared; any thread may ask. NULL on failure. */
const Curve *function_tabulate(const Value *value, int64_t seconds, GError **error);
