#include "sim/output/formats/gnuplot.h"

#include <gio/gio.h>
#include <string.h>

#include "sim/output/formats/plain_text.h"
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

/* gnuplot runs what stands between backticks, expands @ and reads escapes, all before it decodes octal. So
 * only letters are written as they are: not digits, as it takes a fourth into an escape that starts with 0.
 */
void gnuplot_append_quoted(GString *script, const char *text)
{
    g_autofree char *plain = plain_text(text);
    g_autoptr(GString) safe = g_string_new(plain);
    g_string_replace(safe, "]]>", "]] >", 0); /* gnuplot would copy it into the SVG, where it is not XML */
    g_string_append_printf(script, "\"");
    for (const char *at = safe->str; *at; at++) {
        g_string_append_printf(script, g_ascii_isalpha(*at) || *at == ' ' ? "%c" : "\\%03o",
                               (unsigned char)*at);
    }
    g_string_append_printf(script, "\"");
}

GString *gnuplot_mark_png(GString *png)
{
    /* A chunk is its length, its type, its data and their CRC. It goes after the signature and the header. */
    static const char CHUNK[] = "\0\0\0\017tEXtSoftware\0hpasim\x9e\x78\xb9\x07";
    const size_t header_end = 33;
    return g_string_insert_len(png, (gssize)MIN(header_end, png->len), CHUNK, sizeof CHUNK - 1);
}
