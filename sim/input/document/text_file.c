#include "sim/input/document/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/input/document/value.h"

const char *text_file_name(const char *path)
{
    return g_intern_string(strcmp(path, "-") == 0 ? "stdin" : path);
}

static bool read_bytes(FILE *file, Origin origin, int limit_mib, GString *bytes, GError **error)
{
    const size_t limit = (size_t)limit_mib << 20;
    struct stat status;
    bool too_large = fstat(fileno(file), &status) == 0 && (size_t)status.st_size > limit;
    char block[1 << 16];
    size_t count;
    while (!too_large && (count = fread(block, 1, sizeof block, file)) > 0) {
        /* The last block is kept back if more follows, since a GString doubles when it is exactly full. */
        too_large = bytes->len + count > limit || (bytes->len + count == limit && getc(file) != EOF);
        g_string_append_len(bytes, block, too_large ? 0 : (gssize)count);
        /* UTF-16 aside, a NUL settles it: there is no need to read a gigabyte of a binary file. */
        if (!too_large && (guchar)bytes->str[0] < 0xfe && memchr(block, '\0', count)) {
            break;
        }
    }
    if (too_large) {
        origin_fail(error, origin, "the file is over the limit of %d %s",
                    limit_mib % 1024 ? limit_mib : limit_mib / 1024, limit_mib % 1024 ? "MiB" : "GiB");
    } else if (ferror(file)) {
        origin_fail(error, origin, "cannot read it: %s", g_strerror(errno));
    }
    return !too_large && !ferror(file);
}

static char *to_utf8(GString *bytes, Origin origin, GError **error)
{
    if (g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff")) {
        gsize length;
        g_autofree char *text =
            g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, &length, NULL);
        if (text && strlen(text) == length) {
            return g_steal_pointer(&text);
        }
    } else if (strlen(bytes->str) == bytes->len) {
        return g_utf8_make_valid(bytes->str + (g_str_has_prefix(bytes->str, "\xef\xbb\xbf") ? 3 : 0), -1);
    }
    origin_fail(
        error, origin,
        "the file holds NUL bytes, so it is compressed, binary or in an encoding that cannot be told; "
        "expected text in UTF-8, or UTF-16 with a byte order mark");
    return NULL;
}

char *text_file_read(const char *path, int limit_mib, size_t *length, GError **error)
{
    const Origin origin = {text_file_name(path), 0};
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) {
        origin_fail(error, origin, "cannot open it: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    const bool whole = read_bytes(file, origin, limit_mib, bytes, error);
    if (file != stdin) {
        fclose(file);
    }
    char *text = whole ? to_utf8(bytes, origin, error) : NULL;
    if (text && length) {
        *length = strlen(text);
    }
    return text;
}

bool text_file_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot + 1, extension) == 0;
}
