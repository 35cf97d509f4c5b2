/* Servers that a test starts on 127.0.0.1, and that end with it even if it fails. */
#pragma once

#include <criterion/criterion.h>
#include <gio/gio.h>
#include <signal.h>
#include <sys/prctl.h>

#define assert_has(text, words) cr_assert(strstr(text, words), "expected \"%s\" in:\n%s", words, text)

static inline bool is_installed(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
}

/* A port that is bound and refuses connections for as long as the socket lives. */
static inline GSocket *reserve_port(int *port)
{
    GSocket *socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    cr_assert(g_socket_bind(socket, any, FALSE, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, NULL);
    *port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
    return socket;
}

static inline int free_port(void)
{
    int port;
    g_object_unref(reserve_port(&port));
    return port;
}

static inline void end_with_parent(G_GNUC_UNUSED void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* The command is split as a shell would. What it prints is dropped. */
G_GNUC_PRINTF(2, 3) static inline GSubprocess *start_in(const char *folder, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *command = g_strdup_vprintf(format, values);
    va_end(values);
    g_auto(GStrv) words = NULL;
    cr_assert(g_shell_parse_argv(command, NULL, &words, NULL));
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_subprocess_launcher_set_child_setup(launcher, end_with_parent, NULL, NULL);
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, (const char *const *)words, NULL);
    cr_assert(process, "cannot start %s", command);
    return process;
}

/* These two take the process. */
static inline bool succeeds(GSubprocess *process)
{
    const bool succeeded = g_subprocess_wait_check(process, NULL, NULL);
    g_object_unref(process);
    return succeeded;
}

static inline void stop(GSubprocess *process)
{
    g_subprocess_force_exit(process);
    succeeds(process);
}
