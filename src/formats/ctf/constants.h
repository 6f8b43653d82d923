// Numbers and names that the CTF specifications fix, for the reader and the writer alike.
#pragma once

#include "base/compiler.h"

#define CTF_METADATA_NAME "metadata"
#define CTF_PACKET_MAGIC UINT32_C(0xc1fc1fc1)
#define CTF_METADATA_PACKET_MAGIC UINT32_C(0x75d11d57)
#define CTF_UUID_SIZE 16
#define CTF_FRAGMENT_SEPARATOR '\x1e' // before each JSON text of CTF 2 metadata
