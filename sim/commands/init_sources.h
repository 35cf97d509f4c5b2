/* The manifests that `init` is given, and how a scenario can find them again. */
#pragma once

#include "sim/input/inputs.h"

typedef struct {
    Inputs *inputs; /* of the manifests alone */
    Value *objects; /* all of them, also those that do not bear on scaling */
    GString *piped; /* as YAML, the objects that bear on scaling and cannot be read a second time */
} InitSources;

bool init_sources_read(InitSources *sources, char **operands, GError **error);
void init_sources_clear(InitSources *sources);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InitSources, init_sources_clear)

/* The operands that are not pipes, then `copy` unless it is NULL, as paths from `folder`. All must exist. */
GStrv init_sources_paths(char **operands, const char *copy, const char *folder);
