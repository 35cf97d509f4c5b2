#include "sim/output/formats/file_mark.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/spec/error.h"

enum {
    START_BYTES = 1 << 16, /* in which a mark is looked for */
    CHECKSUM_DIGITS = 12,
};

static char *checksum_of(const char *bytes, size_t size)
{
    char *digits = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
    digits[CHECKSUM_DIGITS] = '\0';
    return digits;
}

void file_seal(GString *contents, const char *comment)
{
    g_autofree char *checksum = checksum_of(contents->str, contents->len);
    g_autofree char *line = g_strconcat(comment, FILE_SEAL_WORDS, checksum, "\n", NULL);
    g_string_prepend(contents, line);
}

static bool has_mark(const char *bytes, size_t size, const char *mark)
{
    g_autoptr(GRegex) regex = g_regex_new(mark, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(regex, bytes, (gssize)MIN(size, START_BYTES), 0, 0, &match, NULL)) {
        return false;
    }
    g_autofree char *sealed = g_match_info_fetch_named(match, "checksum");
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    g_autofree char *found = sealed ? checksum_of(bytes + end, size - (size_t)end) : NULL;
    return g_strcmp0(sealed, found) == 0;
}

bool file_has_mark(const char *path, const char *mark)
{
    GStatBuf status;
    g_autoptr(GMappedFile) file =
        g_lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    const size_t size = file ? g_mapped_file_get_length(file) : 0;
    return file && (size == 0 || has_mark(g_mapped_file_get_contents(file), size, mark));
}

bool file_check_replaceable(const char *path, const char *mark, GError **error)
{
    GStatBuf status;
    if (g_lstat(path, &status) != 0 || file_has_mark(path, mark)) {
        return true;
    }
    g_autofree char *cause =
        !S_ISREG(status.st_mode) ? g_strdup("this is a link, a folder or a device")
        : g_access(path, R_OK) != 0
            ? g_strdup_printf("cannot read it to see whose it is (%s)", g_strerror(errno))
            : g_strdup("this file is not hpasim's, or was edited or saved again by another program");
    g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM,
                "%s: %s, so hpasim will not replace it; delete or move it, or write to another folder", path,
                cause);
    return false;
}
