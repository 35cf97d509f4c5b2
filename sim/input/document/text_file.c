#include "sim/input/document/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/spec/limits.h"

#define UTF8_MARK "\xef\xbb\xbf"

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

static void *fail_as_binary(Origin origin, GError **error)
{
    origin_fail(
        error, origin,
        "the file holds NUL bytes, so it is compressed, binary or in an encoding that cannot be told; "
        "expected text in UTF-8, or UTF-16 with a byte order mark");
    return NULL;
}

static FILE *from_utf16(FILE *file, Origin origin, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!read_bytes(file, origin, LIMIT_DOCUMENT_MIB, bytes, error)) {
        return NULL;
    }
    gsize length;
    g_autofree char *text = g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, &length, NULL);
    if (!text) {
        return fail_as_binary(origin, error);
    }
    FILE *stream = fmemopen(NULL, length + 1, "w+");
    if (!stream || fwrite(text, 1, length, stream) != length || fseek(stream, 0, SEEK_SET) != 0) {
        g_error("out of memory");
    }
    return stream;
}

FILE *text_file_open(const char *path, GError **error)
{
    const Origin origin = {text_file_name(path), 0};
    g_autoptr(FILE) file = g_str_equal(path, "-") ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rb");
    if (!file) {
        origin_fail(error, origin, "cannot open it: %s", g_strerror(errno));
        return NULL;
    }
    char head[sizeof UTF8_MARK] = "";
    size_t count = fread(head, 1, sizeof head - 1, file);
    while (count > 0 && !g_str_equal(head, UTF8_MARK)) {
        ungetc((guchar)head[--count], file); /* glibc takes back any number of bytes */
    }
    const bool utf16 = g_str_has_prefix(head, "\xff\xfe") || g_str_has_prefix(head, "\xfe\xff");
    return utf16 ? from_utf16(file, origin, error) : g_steal_pointer(&file);
}

bool text_file_check_line(const char *line, Origin origin, GError **error)
{
    if (strncmp(line, UTF8_MARK, strlen(UTF8_MARK)) == 0) {
        origin_fail(error, origin,
                    "a byte order mark begins this line, as when files are joined; save them without one");
        return false;
    }
    return true;
}

char *text_file_read_rest(FILE *file, Origin origin, int limit_mib, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!read_bytes(file, origin, limit_mib, bytes, error)) {
        return NULL;
    }
    if (strlen(bytes->str) < bytes->len) {
        return fail_as_binary(origin, error);
    }
    for (const char *line = bytes->str; line; line = strchr(line, '\n')) {
        line += origin.line++ > 0;
        if (!text_file_check_line(line, origin, error)) {
            return NULL;
        }
    }
    return g_utf8_make_valid(bytes->str, -1);
}

char *text_file_read(const char *path, int limit_mib, size_t *length, GError **error)
{
    g_autoptr(FILE) file = text_file_open(path, error);
    char *text = file ? text_file_read_rest(file, (Origin){text_file_name(path), 0}, limit_mib, error) : NULL;
    if (text && length) {
        *length = strlen(text);
    }
    return text;
}

bool text_file_is_pipe(const char *path)
{
    return g_str_equal(path, "-") || g_str_equal(path, "/dev/stdin") || g_str_has_prefix(path, "/dev/fd/") ||
           (g_file_test(path, G_FILE_TEST_EXISTS) &&
            !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

bool text_file_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot + 1, extension) == 0;
}
