#include "views/pcie/device_names.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "formats/pcie/pasted_line.h"
#include "formats/pcie/tlp_text.h"

// Past this many domains with one device number, the list of names says nothing useful.
#define MAX_NAMES_PER_DEVICE 8

struct named_device {
	int64_t domains[MAX_NAMES_PER_DEVICE];
	size_t domain_count;
	struct buffer name;
};

void device_names_deinit(struct device_names *names)
{
	table_each(struct named_device, device, &names->by_id)
		buffer_deinit(&device->name);
	table_deinit(&names->by_id);
	arena_deinit(&names->arena);
}

// Where this domain's name goes; NULL if it has one already.
static struct buffer *start_name(struct device_names *names, int64_t domain, unsigned id)
{
	struct named_device *device = table_get(&names->by_id, id);

	if (!device) {
		device = ARENA_NEW(&names->arena, struct named_device);
		table_put(&names->by_id, id, device);
	}
	for (size_t i = 0; i < device->domain_count; i++)
		if (device->domains[i] == domain)
			return NULL;
	if (device->domain_count == MAX_NAMES_PER_DEVICE)
		return NULL;
	if (device->domain_count)
		buffer_printf(&device->name, "; or in domain %04" PRIx64 ":", domain);
	device->domains[device->domain_count++] = domain;
	return &device->name;
}

// Adds the words with single spaces, and without the quotes of the -m form.
static void add_words(struct buffer *name, struct text words)
{
	bool needs_space = true;

	for (size_t i = 0; name && i < words.length; i++) {
		char character = words.data[i];

		if (character == '"' || isspace((unsigned char)character)) {
			needs_space = true;
			continue;
		}
		if (needs_space && name->length)
			buffer_char(name, ' ');
		buffer_char(name, character);
		needs_space = false;
	}
}

// With -P a line starts with the path to the device, such as 00:1c.0/01:00.0 or 00:1c.0/00.0. The
// second has no bus number, so it names nothing.
static bool consume_slot(struct text *line, int64_t *domain, unsigned *id)
{
	int64_t same_domain;
	bool found = text_consume_device(line, domain, id);

	while (found && text_consume(line, TEXT("/")))
		found = text_consume_device(line, &same_domain, id);
	return found && (!line->length || isspace((unsigned char)line->data[0]));
}

void device_names_read(struct device_names *names, struct text lspci_output)
{
	struct buffer *record = NULL; // the name of the device that -vm lines describe
	AUTO_BUFFER storage = { 0 };

	while (lspci_output.length) {
		struct text line = take_pasted_line(&lspci_output, &storage);
		int64_t domain;
		unsigned id;

		// Indentation, quoting in mail, or a byte order mark.
		while (line.length && !isalnum((unsigned char)line.data[0]))
			line = text_after(line, 1);
		bool is_part = text_consume(&line, TEXT("Class:")) ||
			       text_consume(&line, TEXT("Vendor:")) ||
			       text_consume(&line, TEXT("Device:"));
		bool is_record = text_consume(&line, TEXT("Slot:")) || is_part;
		struct text rest = text_trim(line);

		if (consume_slot(&rest, &domain, &id) && (is_record || rest.length)) {
			struct buffer *name = start_name(names, MAX(domain, 0), id);

			add_words(name, rest);
			record = is_record ? name : NULL;
		} else if (is_part) {
			add_words(record, line);
		}
	}
}

struct text device_name(const struct device_names *names, unsigned id)
{
	const struct named_device *device = table_get(&names->by_id, id);

	return device ? buffer_as_text(&device->name) : TEXT("");
}
