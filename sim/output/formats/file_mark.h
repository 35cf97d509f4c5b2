/* Telling a file that hpasim wrote from one of the user's under the same name, by its content alone, so that
 * it holds wherever the file is copied. A mark is a regular expression for the start of such a file.
 *
 * A file that users may go on to edit gets a seal: a first line with the checksum of the rest. Once edited,
 * it is theirs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define FILE_SEAL_WORDS " Written by hpasim, which replaces it only while it is unedited: "
#define FILE_MARK_SEAL "^[#-]+" FILE_SEAL_WORDS "(?<checksum>[0-9a-f]+)\n"

/* `comment` is what starts a comment in that kind of file: "#" or "--". */
void file_seal(GString *contents, const char *comment);

/* An empty file has every mark, since nothing is lost with it. A link or a folder has none. */
bool file_has_mark(const char *path, const char *mark);

/* Fails, with an ERROR_SYSTEM, if there is anything at `path` but a file with the mark. */
bool file_check_replaceable(const char *path, const char *mark, GError **error);
