#include "sim/output/formats/gnuplot.h"

#include <gio/gio.h>
#include <string.h>

#include "sim/spec/error.h"

bool gnuplot_is_installed(void)
{
    g_autofree char *path = g_find_program_in_path("gnuplot");
    return path != NULL;
}

static GString *string_of(GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_string_new_len(data, (gssize)size);
}

GString *gnuplot_draw(const char *script, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GBytes) input = g_bytes_new_static(script, strlen(script));
    g_autoptr(GBytes) picture = NULL;
    g_autoptr(GBytes) complaints = NULL;
    /* As a file, since on bare standard input gnuplot would carry on after an error. */
    g_autoptr(GSubprocess) gnuplot = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE,
        &problem, "gnuplot", "-d", "/dev/stdin", NULL);
    if (!gnuplot || !g_subprocess_communicate(gnuplot, input, NULL, &picture, &complaints, &problem)) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "gnuplot failed: %s", problem->message);
        return NULL;
    }
    if (!g_subprocess_get_successful(gnuplot) || g_bytes_get_size(picture) == 0) {
        g_autoptr(GString) said = string_of(complaints);
        const char *last_line = strrchr(g_strstrip(said->str), '\n');
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "gnuplot failed: %s",
                    last_line    ? last_line + 1
                    : *said->str ? said->str
                                 : "it drew nothing");
        return NULL;
    }
    return string_of(picture);
}

GString *gnuplot_mark_png(GString *png)
{
    /* A chunk is its length, its type, its data and their CRC. It goes after the signature and the header. */
    static const char CHUNK[] = "\0\0\0\017tEXtSoftware\0hpasim\x9e\x78\xb9\x07";
    const size_t header_end = 33;
    return g_string_insert_len(png, (gssize)MIN(header_end, png->len), CHUNK, sizeof CHUNK - 1);
}
