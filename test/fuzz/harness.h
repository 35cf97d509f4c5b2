/* What the fuzz targets share. A target defines fuzz_one, and breaks an assertion where a property fails; so
 * does any warning from GLib.
 *
 * An input is a file's bytes after any lines that start with a flag, such as `--set=hpa.target=50`, each of
 * which is one argument. While a target runs, the working folder is a temporary one that holds the input's
 * file and links to the manifests of scenarios/. */
#pragma once

#include "sim/commands/commands.h"

typedef struct {
    Options options;   /* from the flags, without files */
    const char *bytes; /* with a NUL after the last */
    size_t size;
} FuzzInput;

/* Whether the input was accepted. */
bool fuzz_one(const FuzzInput *input);

/* Writes the input's bytes to the working folder, and gives `name` back. */
char *fuzz_save(const FuzzInput *input, char *name);

/* A refusal, and nothing else, must have a message about bad input. */
void fuzz_check_error(bool accepted, const GError *error);

static inline bool fuzz_verdict(bool accepted, const GError *error)
{
    fuzz_check_error(accepted, error);
    return accepted;
}

/* Gives the input to fuzz_one. */
bool fuzz_feed(const uint8_t *data, size_t size);

/* Whether a target is running, and `path` leads out of its folder. */
bool fuzz_is_outside(const char *path);
