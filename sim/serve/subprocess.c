#include "sim/serve/subprocess.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/spec/error.h"

/* An exit status that nothing else in the program uses: the text is an error's message. */
enum {
    STATUS_REFUSED = 10
};

static _Noreturn void work_and_exit(SubprocessWork work, const void *context, unsigned limit_s, int fd)
{
    signal(SIGALRM, SIG_DFL);
    alarm(limit_s);
    GError *error = NULL;
    const char *text = work(context, &error);
    FILE *out = fdopen(fd, "w");
    const bool written = out && fputs(text ? text : error->message, out) >= 0 && fclose(out) == 0;
    _exit(!written ? EXIT_FAILURE : text ? EXIT_SUCCESS : STATUS_REFUSED);
}

static char *read_and_close(int fd)
{
    g_autoptr(GIOChannel) channel = g_io_channel_unix_new(fd);
    g_io_channel_set_close_on_unref(channel, TRUE);
    g_io_channel_set_encoding(channel, NULL, NULL);
    char *text = NULL;
    gsize length = 0;
    g_io_channel_read_to_end(channel, &text, &length, NULL);
    return text;
}

char *subprocess_run(SubprocessWork work, const void *context, unsigned limit_s, GError **error)
{
    int ends[2] = {-1, -1};
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "cannot start a run: %s", g_strerror(errno));
        close(ends[0]);
        close(ends[1]);
        return NULL;
    }
    if (child == 0) {
        close(ends[0]);
        work_and_exit(work, context, limit_s, ends[1]);
    }
    close(ends[1]);
    g_autofree char *text = read_and_close(ends[0]);
    int status = 0;
    const bool exited = waitpid(child, &status, 0) == child && WIFEXITED(status) && text;
    if (exited && WEXITSTATUS(status) == EXIT_SUCCESS) {
        return g_steal_pointer(&text);
    }
    if (exited && WEXITSTATUS(status) == STATUS_REFUSED) {
        g_set_error_literal(error, HPASIM_ERROR, ERROR_INPUT, text);
    } else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "the run was stopped after %u s; try the flow engine, less load or a shorter --duration, "
                    "or use hpasim run",
                    limit_s);
    } else {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM,
                    "the run ended without an answer; see the terminal of hpasim serve");
    }
    return NULL;
}
