// Any text, as pasted headers and as the output of lspci.
#include "formats/pcie/pasted.h"
#include "formats/pcie/tlp_text.h"
#include "views/pcie/device_names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct text text = { (const char *)data, size };
	struct diagnostics diagnostics = { 0 };
	struct pasted_reader *reader = pasted_reader_create("fuzz", DUMP_UNKNOWN, &diagnostics);
	const struct pasted_headers *headers;
	struct device_names names = { 0 };
	char line[TLP_TEXT_MAX_LENGTH];

	pasted_reader_add(reader, text);
	struct error *error = pasted_reader_finish(reader, &headers);

	for (size_t i = 0; !error && i < headers->count; i++)
		put_tlp(line, &headers->items[i].entry.tlp);
	error_destroy(error);
	pasted_reader_destroy(reader);
	device_names_read(&names, text);
	device_names_deinit(&names);
	return 0;
}
