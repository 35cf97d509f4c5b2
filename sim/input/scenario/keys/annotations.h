/* The tables of keys as annotations for editors that use the Lua language server. */
#pragma once

/* A Lua file that is never run. For the caller to free. */
char *annotations_text(void);
