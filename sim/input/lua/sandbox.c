#include "sim/input/lua/sandbox.h"

#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/input/lua/library.h"
#include "sim/input/lua/watchdog.h"
#include "sim/spec/limits.h"

/* Lua shortens long chunk names in its messages, so the real name is put in afterwards. */
#define CHUNK "script"

enum {
    HOOK_EVERY = 100,
    HANDLER_INDEX = 1,
    MESSAGE_MOST_BYTES = 1000,
};

struct Sandbox {
    lua_State *lua;
    Source source;
    Watchdog *watchdog;
    size_t bytes;
    int64_t instructions; /* of the current call */
    int failed_line;
    GHashTable *table_lines; /* by address; NULL unless this is the first run */
    bool muted;
};

static Sandbox *sandbox_of(lua_State *lua)
{
    void *sandbox;
    lua_getallocf(lua, &sandbox);
    return sandbox;
}

/* Of the innermost function that the user wrote. */
static int current_line(lua_State *lua)
{
    lua_Debug frame;
    for (int level = 0; level < LIMIT_DEPTH && lua_getstack(lua, level, &frame); level++) {
        if (lua_getinfo(lua, "Sl", &frame) && strcmp(frame.source, "=" CHUNK) == 0) {
            return frame.currentline;
        }
    }
    return 0;
}

static void *allocate(void *data, void *block, size_t old_size, size_t size)
{
    Sandbox *sandbox = data;
    const size_t others = sandbox->bytes - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        sandbox->bytes = others;
        return NULL;
    }
    /* For a new block, `old_size` tells what it is for. */
    const bool is_table = !block && old_size == LUA_TTABLE;
    void *moved = size <= ((size_t)LIMIT_SCRIPT_MIB << 20) - others ? realloc(block, size) : NULL;
    if (moved) {
        sandbox->bytes = others + size;
    }
    if (moved && is_table && sandbox->table_lines) {
        g_hash_table_insert(sandbox->table_lines, moved, GINT_TO_POINTER(current_line(sandbox->lua)));
    }
    return moved;
}

static void check_budget(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    Sandbox *sandbox = sandbox_of(lua);
    sandbox->instructions += HOOK_EVERY;
    const bool overdue = watchdog_overdue(sandbox->watchdog);
    if (overdue || sandbox->instructions > LIMIT_SCRIPT_INSTRUCTIONS) {
        /* From now on every instruction fails, so a loop around pcall ends too. */
        lua_sethook(lua, check_budget, LUA_MASKCOUNT, 1);
        luaL_error(lua, "the script is over the limit of %d %s in one call; does a loop never end?",
                   overdue ? LIMIT_SCRIPT_CALL_S : LIMIT_SCRIPT_INSTRUCTIONS / 1000000,
                   overdue ? "s" : "million instructions");
    }
}

static int note_failed_line(lua_State *lua)
{
    sandbox_of(lua)->failed_line = current_line(lua);
    return 1;
}

/* Takes the error from the stack. */
static void report(Sandbox *sandbox, int status, const char *role, GError **error)
{
    lua_State *lua = sandbox->lua;
    g_autofree char *text = NULL;
    if (status == LUA_ERRMEM) {
        text = g_strdup_printf("the script is over the limit of %d MiB of memory", LIMIT_SCRIPT_MIB);
    } else if (lua_type(lua, -1) == LUA_TSTRING) {
        text = g_utf8_make_valid(lua_tostring(lua, -1), (gssize)MIN(lua_rawlen(lua, -1), MESSAGE_MOST_BYTES));
    } else {
        text = g_strdup_printf("the script raised an error with a %s value", luaL_typename(lua, -1));
    }
    lua_pop(lua, 1);
    char *message = text;
    int line = sandbox->failed_line;
    if (g_str_has_prefix(text, CHUNK ":") || g_str_has_prefix(text, LIBRARY_CHUNK ":")) {
        const int named = (int)strtol(strchr(text, ':') + 1, &message, 10);
        line = g_str_has_prefix(text, CHUNK ":") ? named : line;
        message += strspn(message, ": ");
    }
    /* Lua shows the first byte of a stray character as a number. */
    const char *hint =
        strstr(message, "near '<\\")
            ? ", a character that Lua takes only inside quotes (a curly quote? a no-break space?)"
            : "";
    origin_fail(error, sandbox_origin(sandbox, line), "%s%s%s%s", role ? role : "", role ? ": " : "", message,
                hint);
}

bool sandbox_call(Sandbox *sandbox, int arguments, const char *role, GError **error)
{
    sandbox->instructions = 0;
    sandbox->failed_line = 0;
    lua_sethook(sandbox->lua, check_budget, LUA_MASKCOUNT, HOOK_EVERY);
    watchdog_enter(sandbox->watchdog);
    const int status = lua_pcall(sandbox->lua, arguments, 1, HANDLER_INDEX);
    watchdog_leave(sandbox->watchdog);
    if (status != LUA_OK) {
        report(sandbox, status, role, error);
    }
    return status == LUA_OK;
}

/* Standard output belongs to the result. */
static int print_to_stderr(lua_State *lua)
{
    const int count = sandbox_of(lua)->muted ? 0 : lua_gettop(lua);
    for (int i = 1; i <= count; i++) {
        fprintf(stderr, "%s%c", luaL_tolstring(lua, i, NULL), i < count ? '\t' : '\n');
        lua_pop(lua, 1);
    }
    return 0;
}

static int run_source(lua_State *lua)
{
    const char *text = sandbox_of(lua)->source.text;
    lua_register(lua, "print", print_to_stderr);
    library_open(lua);
    if (luaL_loadbufferx(lua, text, strlen(text), "=" CHUNK, "t") != LUA_OK) {
        return lua_error(lua);
    }
    lua_call(lua, 0, 1);
    return 1;
}

Sandbox *sandbox_run(const Source *source, bool first_run, GError **error)
{
    g_autoptr(Sandbox) sandbox = g_new0(Sandbox, 1);
    sandbox->source = *source;
    sandbox->watchdog = watchdog_new(source->name);
    sandbox->lua = lua_newstate(allocate, sandbox);
    g_assert(sandbox->lua);
    sandbox->table_lines = first_run ? g_hash_table_new(NULL, NULL) : NULL;
    sandbox->muted = !first_run;
    lua_pushcfunction(sandbox->lua, note_failed_line);
    lua_pushcfunction(sandbox->lua, run_source);
    if (!sandbox_call(sandbox, 0, NULL, error)) {
        return NULL;
    }
    sandbox->muted = false;
    return g_steal_pointer(&sandbox);
}

void sandbox_free(Sandbox *sandbox)
{
    watchdog_enter(sandbox->watchdog); /* closing runs finalizers, should one have slipped through */
    lua_close(sandbox->lua);
    watchdog_leave(sandbox->watchdog);
    watchdog_free(sandbox->watchdog);
    g_clear_pointer(&sandbox->table_lines, g_hash_table_unref);
    g_free(sandbox);
}

lua_State *sandbox_lua(const Sandbox *sandbox)
{
    return sandbox->lua;
}

Origin sandbox_origin(const Sandbox *sandbox, int line)
{
    return (Origin){sandbox->source.name, sandbox->source.is_file ? line : 0};
}

int sandbox_table_line(const Sandbox *sandbox, int index)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(sandbox->table_lines, lua_topointer(sandbox->lua, index)));
}

int sandbox_function_line(const Sandbox *sandbox)
{
    lua_Debug function;
    lua_pushvalue(sandbox->lua, -1);
    lua_getinfo(sandbox->lua, ">S", &function);
    return strcmp(function.source, "=" CHUNK) == 0 ? function.linedefined : 0;
}
