/* A message as one line of text that people can paste: colloc-KIND-1:LENGTH:BASE64. The bytes end
 * with a checksum, and the length says where the token ends among other text. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "proto/wire.h"

enum token_kind { TOKEN_INVITATION, TOKEN_REPLY, TOKEN_CHARTER };

const char *token_text(struct arena *arena, enum token_kind kind, const ProtobufCMessage *message);

/* `source` is the token itself, a file that holds it, or - for standard input. It may have been
 * wrapped, indented or quoted on its way. Returns an Invitation, a Signed or a News; or NULL. */
void *token_read(struct arena *arena, enum token_kind kind, const char *source,
                 struct error *error);
