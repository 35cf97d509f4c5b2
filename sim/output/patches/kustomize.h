/* A patch as a Kustomize component. It holds no object, so applying it alone changes nothing: a copy of the
 * manifests would put an old image back, and a redacted one would strip the live object. */
#pragma once

#include "sim/input/settings/patch.h"

#define KUSTOMIZE_FILE "kustomization.yaml"

void kustomize_append_component(GString *text, const Patch *patch);
