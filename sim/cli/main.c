/* Prints the outcome, and is the only place that decides the exit status. */
#include <errno.h>
#include <fcntl.h>
#include <gsl/gsl_errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "sim/cli/dispatch.h"
#include "sim/cli/progress.h"
#include "sim/output/formats/plain_text.h"
#include "sim/output/formats/signals.h"

typedef enum {
    STATUS_FINE,
    STATUS_NEGATIVE,
    STATUS_BAD_INPUT,
    STATUS_OTHER,
} Status;

enum {
    WIDTH_LEAST = 60,
    WIDTH_DEFAULT = 100,
    WIDTH_MOST = 120,
};

static ScreenStyle style_of_stdout(void)
{
    struct winsize size = {0};
    if (!isatty(STDOUT_FILENO)) {
        return (ScreenStyle){.width = WIDTH_DEFAULT};
    }
    const bool sized = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    const char *no_colour = g_getenv("NO_COLOR");
    return (ScreenStyle){.width = sized ? CLAMP(size.ws_col, WIDTH_LEAST, WIDTH_MOST) : WIDTH_DEFAULT,
                         .colour = !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

/* Messages quote users' text. One of several lines, such as a script's traceback, keeps them. */
static void tell(const char *message)
{
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *plain = plain_text(lines[i]);
        fprintf(stderr, "%s\n", plain);
    }
}

static bool print(const GString *text)
{
    if (text->len == 0 || (fwrite(text->str, 1, text->len, stdout) == text->len && fclose(stdout) == 0)) {
        return true;
    }
    if (errno != EPIPE) { /* a reader that has seen enough, such as head, needs no message */
        fprintf(stderr, "standard output: cannot write: %s\n", g_strerror(errno));
    }
    return false;
}

/* Else a file or pipe of ours would get a closed stream's number. Each is opened the wrong way round, so that
 * using it still fails. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

/* A study frees each run's memory just before the next one needs it. Given back to the system every time, it
 * costs a tenth of the time in page faults. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    keep_freed_memory();
    signals_set_up();
    gsl_set_error_handler_off();

    g_auto(Outcome) outcome = outcome_new();
    g_autoptr(GError) error = NULL;
    ProgressBar bar = progress_bar_new(argc > 1 && g_str_equal(argv[1], "scan"));
    const bool done = dispatch(argv + MIN(argc, 1), style_of_stdout(), &bar.progress, &outcome, &error);
    const bool printed = print(outcome.text);
    for (size_t i = 0; i < outcome.notes->len; i++) {
        tell(outcome.notes->pdata[i]);
    }
    if (!done) {
        tell(error->message);
        return g_error_matches(error, HPASIM_ERROR, ERROR_INPUT) ? STATUS_BAD_INPUT : STATUS_OTHER;
    }
    return !printed ? STATUS_OTHER : outcome.negative ? STATUS_NEGATIVE : STATUS_FINE;
}
