/* Finding and parsing manifests: files of YAML or JSON, folders of them, and standard input. */
#pragma once

#include "sim/input/document/opened_files.h"
#include "sim/input/document/value.h"

/* Appends the objects at `path` to the list `objects`, with Lists unpacked. A folder is searched to any
 * depth, in order of name. What a folder holds besides Kubernetes objects is passed over, with a sentence in
 * `notes`. */
bool manifest_files_read(const char *path, Value *objects, GPtrArray *notes, OpenedFiles *opened,
                         GError **error);

/* The note that a folder has a kustomization, which is the likely cause if its objects do not fit together;
 * or NULL. */
const char *manifest_files_kustomize_note(const GPtrArray *notes);
