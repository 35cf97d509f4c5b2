#include "sim/input/lua/function.h"

#include <lauxlib.h>
#include <string.h>

#include "models/base/digest.h"
#include "sim/input/lua/library.h"
#include "sim/spec/limits.h"

struct Program {
    Source source;
    Value *paths; /* of its functions, each with the function's origin */
};

typedef struct {
    Script script;
    GMutex lock;
    const Curve *table;
    int64_t table_seconds;
} Function;

/* The Lua stack has the list of the program's functions on top. */
typedef struct {
    const Program *program;
    Sandbox *sandbox;
    uint64_t seed;
    size_t first, end; /* the functions that it can call */
} Session;

Program *program_new(const Source *source)
{
    Program *program = g_atomic_rc_box_new0(Program);
    program->source = *source;
    program->source.text = g_strdup(source->text);
    program->paths = value_new_list((Origin){0});
    return program;
}

static void program_clear(void *data)
{
    Program *program = data;
    g_free((char *)program->source.text);
    value_unref(program->paths);
}

void program_unref(Program *program)
{
    g_atomic_rc_box_release_full(program, program_clear);
}

/* (result, session) -> the list of functions */
static int find_functions(lua_State *lua)
{
    const Session *session = lua_touserdata(lua, 2);
    library_seed(lua, (lua_Integer)session->seed);
    lua_newtable(lua);
    for (size_t i = session->first; i < session->end; i++) {
        const Value *path = value_at(session->program->paths, i);
        lua_pushvalue(lua, 1);
        for (size_t depth = 0; depth < value_count(path); depth++) {
            const Value *key = value_at(path, depth);
            if (value_string(key)) {
                lua_getfield(lua, -1, value_string(key));
            } else {
                lua_geti(lua, -1, (lua_Integer)value_number(key));
            }
            lua_remove(lua, -2);
        }
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void session_close(void *data)
{
    Session *session = data;
    g_clear_pointer(&session->sandbox, sandbox_free);
    g_free(session);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_close)

static Session *session_start(Session wanted, GError **error)
{
    g_autoptr(Session) session = g_memdup2(&wanted, sizeof wanted);
    session->sandbox = sandbox_run(&session->program->source, false, error);
    if (!session->sandbox) {
        return NULL;
    }
    lua_State *lua = sandbox_lua(session->sandbox);
    lua_pushcfunction(lua, find_functions);
    lua_insert(lua, -2);
    lua_pushlightuserdata(lua, session);
    return sandbox_call(session->sandbox, 2, NULL, error) ? g_steal_pointer(&session) : NULL;
}

static void *session_open(const void *data, uint64_t seed, GError **error)
{
    const Program *program = data;
    return session_start((Session){.program = program, .seed = seed, .end = value_count(program->paths)},
                         error);
}

/* Takes a function's result from the stack, and refuses it unless it is a number in the range. */
static bool take_number(const Session *session, int function, const char *role, double t, double least,
                        double most, double *number, GError **error)
{
    lua_State *lua = sandbox_lua(session->sandbox);
    const int type = lua_type(lua, -1);
    *number = type == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
    lua_pop(lua, 1);
    if (isfinite(*number) && *number >= least && *number <= most) {
        return true;
    }
    g_autofree char *found = type == LUA_TNIL      ? g_strdup("nothing")
                             : type != LUA_TNUMBER ? g_strdup_printf("a %s", lua_typename(lua, type))
                             : isnan(*number)      ? g_strdup("NaN")
                                                   : g_strdup_printf("%.15g", *number);
    g_autofree char *expected = isfinite(most) ? g_strdup_printf("a number from %.15g to %.15g", least, most)
                                               : g_strdup("a finite number");
    origin_fail(error, value_origin(value_at(session->program->paths, (size_t)function)),
                "%s: the function returned %s at t = %.15g, expected %s", role, found, t, expected);
    return false;
}

/* __index of `state`: a value that does not exist is nil, and a mistyped name an error. */
static int index_state(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 2);
    const char *names[sizeof(Snapshot) / sizeof(double) + 1] = {0};
    for (size_t i = 0; i < SNAPSHOT_COLUMN_COUNT; i++) {
        names[i] = SNAPSHOT_COLUMNS[i].name;
    }
    return g_strv_contains(names, name) ? 0 : library_raise_unknown(lua, "field of the state", name, names);
}

/* (function, snapshot) -> its result */
static int call_with_state(lua_State *lua)
{
    const Snapshot *state = lua_touserdata(lua, 2);
    lua_pop(lua, 1);
    lua_createtable(lua, 0, (int)SNAPSHOT_COLUMN_COUNT);
    for (size_t i = 0; i < SNAPSHOT_COLUMN_COUNT; i++) {
        const double value = snapshot_get(state, &SNAPSHOT_COLUMNS[i]);
        if (!isnan(value)) {
            lua_pushnumber(lua, value);
            lua_setfield(lua, -2, SNAPSHOT_COLUMNS[i].name);
        }
    }
    if (luaL_newmetatable(lua, "state")) {
        lua_pushcfunction(lua, index_state);
        lua_setfield(lua, -2, "__index");
        /* Hidden, or a script could give it a finalizer. */
        lua_pushboolean(lua, false);
        lua_setfield(lua, -2, "__metatable");
    }
    lua_setmetatable(lua, -2);
    lua_call(lua, 1, 1);
    return 1;
}

static bool session_call(void *data, int function, const char *role, const Snapshot *state, double *result,
                         GError **error)
{
    Session *session = data;
    lua_State *lua = sandbox_lua(session->sandbox);
    lua_pushcfunction(lua, call_with_state);
    lua_rawgeti(lua, -2, function + 1);
    lua_pushlightuserdata(lua, (void *)state);
    return sandbox_call(session->sandbox, 2, role, error) &&
           take_number(session, function, role, state->t, -INFINITY, INFINITY, result, error);
}

static void function_clear(void *data)
{
    Function *function = data;
    program_unref((Program *)function->script.program);
    curve_unref(function->table);
    g_mutex_clear(&function->lock);
}

static void function_unref(void *function)
{
    g_atomic_rc_box_release_full(function, function_clear);
}

/* A function can depend on anything in its script. */
static void function_digest(const void *data, GChecksum *sum)
{
    const Script *script = &((const Function *)data)->script;
    const Program *program = script->program;
    digest_text(sum, program->source.text);
    digest_whole(sum, (uint64_t)script->function);
}

static const OpaqueType FUNCTION_TYPE = {"a function", function_unref, function_digest};

Value *function_new(Program *program, Origin origin, const Value *path)
{
    Function *function = g_atomic_rc_box_new0(Function);
    function->script = (Script){.program = g_atomic_rc_box_acquire(program),
                                .function = (int)value_count(program->paths),
                                .open = session_open,
                                .call = session_call,
                                .close = session_close};
    g_mutex_init(&function->lock);
    value_append(program->paths, path);
    return value_new_opaque(origin, &FUNCTION_TYPE, function);
}

Value *function_again(const Value *value)
{
    Function *function = (Function *)value_opaque(value, &FUNCTION_TYPE);
    return value_new_opaque(value_origin(value), &FUNCTION_TYPE, g_atomic_rc_box_acquire(function));
}

const Script *function_script(const Value *value)
{
    const Function *function = value_opaque(value, &FUNCTION_TYPE);
    return function ? &function->script : NULL;
}

static Curve *tabulate(const Script *script, int64_t seconds, GError **error)
{
    const size_t index = (size_t)script->function;
    g_autoptr(Session) session =
        session_start((Session){.program = script->program, .first = index, .end = index + 1}, error);
    if (!session) {
        return NULL;
    }
    lua_State *lua = sandbox_lua(session->sandbox);
    g_autofree double *rps = g_new(double, (size_t)seconds);
    for (int64_t t = 0; t < seconds; t++) {
        lua_rawgeti(lua, -1, script->function + 1);
        lua_pushinteger(lua, t);
        if (!sandbox_call(session->sandbox, 1, "load", error) ||
            !take_number(session, script->function, "load", (double)t, 0, LIMIT_RPS, &rps[t], error)) {
            return NULL;
        }
    }
    return curve_table(g_steal_pointer(&rps), (size_t)seconds);
}

const Curve *function_tabulate(const Value *value, int64_t seconds, GError **error)
{
    Function *function = (Function *)value_opaque(value, &FUNCTION_TYPE);
    g_assert(function && seconds > 0);
    g_mutex_lock(&function->lock);
    if (!function->table || function->table_seconds != seconds) {
        curve_unref(function->table);
        function->table = tabulate(&function->script, seconds, error);
        function->table_seconds = seconds;
    }
    const Curve *table = function->table ? curve_ref(function->table) : NULL;
    g_mutex_unlock(&function->lock);
    return table;
}
