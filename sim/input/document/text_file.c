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

bool text_file_check_size(size_t bytes, int limit_mib, Origin origin, GError **error)
{
    if (bytes > (size_t)limit_mib << 20) {
        origin_fail(error, origin, "the file is over the limit of %d %s",
                    limit_mib % 1024 ? limit_mib : limit_mib / 1024, limit_mib % 1024 ? "MiB" : "GiB");
        return false;
    }
    return true;
}

bool text_file_check(FILE *file, const GString *text, Origin origin, GError **error)
{
    const bool has_nul = strlen(text->str) < text->len;
    const char *line = text->str;
    for (; line && strncmp(line, UTF8_MARK, strlen(UTF8_MARK)) != 0; origin.line++) {
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    }
    if (ferror(file)) {
        origin_fail(error, (Origin){origin.file, 0}, "cannot read it: %s", g_strerror(errno));
    } else if (has_nul) {
        origin_fail(error, (Origin){origin.file, 0},
                    "the file holds NUL bytes, so it is compressed, a workbook or binary; "
                    "expected text in UTF-8, or UTF-16 with a byte order mark");
    } else if (line) {
        origin_fail(error, origin,
                    "found a byte order mark, as when files are joined; save them without one");
    } else {
        return true;
    }
    return false;
}

static bool read_bytes(FILE *file, Origin origin, int limit_mib, GString *bytes, GError **error)
{
    char block[1 << 16];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;) {
        /* What follows is counted now, since a GString doubles when it is exactly full. */
        if (!text_file_check_size(bytes->len + count + (ungetc(getc(file), file) != EOF), limit_mib, origin,
                                  error)) {
            return false;
        }
        g_string_append_len(bytes, block, (gssize)count);
        /* UTF-16 aside, a NUL settles it: there is no need to read a gigabyte of a binary file. */
        if ((guchar)bytes->str[0] < 0xfe && memchr(block, '\0', count)) {
            break;
        }
    }
    return true;
}

static FILE *from_utf16(FILE *file, Origin origin, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!read_bytes(file, origin, LIMIT_DOCUMENT_MIB, bytes, error)) {
        return NULL;
    }
    gsize length = 0;
    g_autofree char *text = g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, &length, NULL);
    g_autoptr(FILE) stream = text && !ferror(file) ? fmemopen(NULL, length + 1, "w+") : NULL;
    if (!stream || fwrite(text, 1, length, stream) != length || fseek(stream, 0, SEEK_SET) != 0) {
        origin_fail(error, origin, "cannot read it as the UTF-16 that it begins as; save it as UTF-8");
        return NULL;
    }
    return g_steal_pointer(&stream);
}

void text_file_peek(FILE *file, char *head, size_t size)
{
    size_t count = fread(head, 1, size - 1, file);
    for (head[count] = '\0'; count > 0;) {
        ungetc((guchar)head[--count], file); /* glibc takes back any number of bytes */
    }
}

FILE *text_file_open(const char *path, int limit_mib, GError **error)
{
    const Origin origin = {text_file_name(path), 0};
    g_autoptr(FILE) file = g_str_equal(path, "-") ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0) {
        origin_fail(error, origin, "cannot open it: %s", g_strerror(errno));
        return NULL;
    }
    if (!text_file_check_size((size_t)status.st_size, limit_mib, origin, error)) {
        return NULL;
    }
    char head[sizeof UTF8_MARK];
    text_file_peek(file, head, sizeof head);
    for (size_t i = 0; g_str_equal(head, UTF8_MARK) && head[i]; i++) {
        getc(file);
    }
    const bool utf16 = g_str_has_prefix(head, "\xff\xfe") || g_str_has_prefix(head, "\xfe\xff");
    return utf16 ? from_utf16(file, origin, error) : g_steal_pointer(&file);
}

char *text_file_read_rest(FILE *file, Origin origin, int limit_mib, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const bool is_text = read_bytes(file, origin, limit_mib, bytes, error) &&
                         text_file_check(file, bytes, (Origin){origin.file, 1}, error);
    return is_text ? g_utf8_make_valid(bytes->str, -1) : NULL;
}

char *text_file_read(const char *path, int limit_mib, size_t *length, GError **error)
{
    g_autoptr(FILE) file = text_file_open(path, limit_mib, error);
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
