#include "symbols/pack.h"
#include "symbols/pack_format.h"

struct bytes pack_locate(struct bytes file)
{
	if (file.size < PACK_FOOTER_SIZE ||
	    memcmp(file.data + file.size - PACK_MAGIC_SIZE, PACK_MAGIC, PACK_MAGIC_SIZE) != 0)
		return (struct bytes){ 0 };
	uint64_t size = load_u64(file.data + file.size - PACK_FOOTER_SIZE, false);

	return bytes_slice(file, file.size - MIN(MAX(size, PACK_FOOTER_SIZE), file.size),
			   UINT64_MAX);
}
