// The syntax of --filter.
#include "event/expression_tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct expression_tree tree = { 0 };
	AUTO_BUFFER text = { 0 };

	buffer_bytes(&text, (struct bytes){ data, size });
	error_destroy(expression_tree_parse(&tree, buffer_terminate(&text)));
	expression_tree_deinit(&tree);
	return 0;
}
