// The constants of the pack format, which docs/symbols.md describes. Private to this folder.
#pragma once

#define PACK_MAGIC "XTPACK\r\n"
#define PACK_MAGIC_SIZE 8
#define PACK_FOOTER_SIZE (8 + PACK_MAGIC_SIZE)
