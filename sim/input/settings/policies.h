/* Loading policies, and the lists of manifests that they and the scenario name. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/input/document/opened_files.h"
#include "sim/input/inputs.h"

/* An empty array of Policy, which owns what they point to. */
GArray *policies_new(void);

/* Adds the scenario's `policies`, before any other. Paths are relative to `folder`; `notes` is as for
 * manifest_files_read. */
void policies_read(GArray *policies, const Field *table, const char *folder, GPtrArray *notes,
                   OpenedFiles *opened);

/* Adds the policy of --policy NAME=FILE. */
bool policies_add_file(GArray *policies, const char *name, const char *path, GPtrArray *notes,
                       OpenedFiles *opened, GError **error);

/* Appends to `objects` what a `manifests` key holds: a path, or a list of paths and of objects written in
 * place. */
void policies_read_manifests(const Field *manifests, const char *folder, Value *objects, GPtrArray *notes,
                             OpenedFiles *opened);
