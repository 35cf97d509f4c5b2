#include "models/traffic/requests/call.h"

enum {
    BLOCK = 128
};

void mailbox_init(Mailbox *mailbox, int64_t *allowance)
{
    *mailbox = (Mailbox){.blocks = g_ptr_array_new_with_free_func(g_free)};
    mailbox->allowance = allowance;
}

void mailbox_clear(Mailbox *mailbox)
{
    g_ptr_array_unref(mailbox->blocks);
}

static void *new_block(Mailbox *mailbox, size_t size)
{
    void *block = g_malloc_n(BLOCK, size);
    g_ptr_array_add(mailbox->blocks, block);
    if (mailbox->allowance && *mailbox->allowance >= 0) {
        *mailbox->allowance -= (int64_t)(BLOCK * size / sizeof(Request));
    }
    return block;
}

void mailbox_add_frames(Mailbox *mailbox)
{
    Frame *frames = new_block(mailbox, sizeof(Frame));
    for (size_t i = BLOCK; i-- > 0;) {
        mailbox_free_frame(mailbox, &frames[i]);
    }
}

void mailbox_add_calls(Mailbox *mailbox)
{
    Call *calls = new_block(mailbox, sizeof(Call));
    for (size_t i = BLOCK; i-- > 0;) {
        mailbox_free_call(mailbox, &calls[i]);
    }
}
