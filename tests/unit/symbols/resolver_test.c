#include "symbols/resolver.h"

#include "symbols/address_space.h"
#include "symbols/binary.h"
#include "testing.h"

#define LIBRARY "/shapes-ppc64.so"
#define HOLDER 0x570 // where objdump has it

struct world {
	struct catalog catalog;
	struct trace *trace;
	struct modules *modules;
	struct resolver *resolver;
};

#define AUTO_WORLD CLEANUP(world_deinit) struct world

static void world_init(struct world *world)
{
	*world = (struct world){ .resolver = resolver_create() };
	world->trace = trace_create(&world->catalog, "test", "test");
	world->modules = modules_create(world->trace,
					&(struct symbol_options){ .symfs = TEST_DATA "/symbols" });
}

static void world_deinit(struct world *world)
{
	resolver_destroy(world->resolver);
	modules_destroy(world->modules);
	catalog_deinit(&world->catalog);
}

static const struct frame *frame_at(struct world *world, const char *path, uint64_t start,
				    uint64_t address)
{
	struct mapping_change change = { .pid = 7, .path = text_of(path), .is_executable = true };
	struct mapping mapping = { start, start + 0x1000, 0,
				   modules_intern(world->modules, &change), true };
	struct task task = { .user = address_space_map(NULL, &mapping, &world->trace->arena) };

	return resolve(world->resolver, &task, MODE_USER, address);
}

static const char *text_of_frame(struct world *world, const struct frame *frame)
{
	return frame_label(world->resolver, frame).data;
}

TEST(a_place_has_one_frame_wherever_it_is_mapped)
{
	AUTO_WORLD world;

	world_init(&world);
	const struct frame *frame = frame_at(&world, LIBRARY, 0x10000, 0x10004 + HOLDER);

	assert_string_equal(text_of_frame(&world, frame), "holder+0x4 (" LIBRARY ")");
	assert_string_equal(frame->module->short_name.raw.data, "shapes-ppc64.so");
	assert_ptr_equal(frame_at(&world, LIBRARY, 0x50000, 0x50004 + HOLDER), frame);
	assert_ptr_equal(frame_at(&world, LIBRARY, 0x10000, 0x10000 + HOLDER)->symbol,
			 frame->symbol);
	assert_string_equal(
		text_of_frame(&world, frame_at(&world, "/absent", 0x10000, 0x10004 + HOLDER)),
		"[unknown] (/absent)");
}

TEST(an_unnamed_place_has_the_address_that_perf_reports)
{
	AUTO_WORLD world;

	world_init(&world);
	const struct frame *frame = frame_at(&world, "//anon", 0x10000, 0x10010);

	assert_int_equal(frame->address, 0x10010);
	assert_string_equal(frame->module->short_name.raw.data, "[JIT] tid 7");
	assert_int_equal(frame_at(&world, "/absent", 0x10000, 0x10010)->address, 0x10);
	frame = frame_at(&world, LIBRARY, 0x10000, 0x20000);
	assert_int_equal(frame->address, 0x20000);
	assert_string_equal(text_of_frame(&world, frame), "[unknown] ([unknown])");
}

TEST(nameless_addresses_can_share_a_frame)
{
	AUTO_WORLD world;

	world_init(&world);
	resolver_merge_nameless(world.resolver);
	const struct frame *frame = frame_at(&world, LIBRARY, 0x10000, 0x20000);

	assert_null(frame->module);
	assert_ptr_equal(frame_at(&world, LIBRARY, 0x10000, 0x30008), frame);
	frame = frame_at(&world, "/absent", 0x10000, 0x10010);
	assert_string_equal(text_of_frame(&world, frame), "[unknown] (/absent)");
	assert_ptr_equal(frame_at(&world, "/absent", 0x10000, 0x10020), frame);
	assert_int_equal(frame_at(&world, LIBRARY, 0x10000, 0x10010)->address, 0x10);
}

TEST(inlined_calls_come_innermost_first_with_their_lines)
{
	const struct frame *const *frames;
	AUTO_BUFFER text = { 0 };

#if !HAVE_ELFUTILS || !HAVE_ZLIB
	skip();
#endif
	AUTO_WORLD world;

	world_init(&world);
	const struct frame *frame = frame_at(&world, LIBRARY, 0, HOLDER + 8);
	size_t count = resolve_inlined(world.resolver, frame, &frames);

	for (size_t i = 0; i < count; i++)
		buffer_printf(&text, "%s %u\n", text_of_frame(&world, frames[i]),
			      resolve_line(world.resolver, frames[i])->line);
	assert_buffer_is(&text, "inner+0x8 (inlined) 8\n"
				"outer+0x8 (inlined) 13\n"
				"holder+0x8 (" LIBRARY ") 18\n");
	assert_int_equal(resolve_line(world.resolver, frame)->line, 8);
}

TEST(an_extract_has_only_the_chosen_sections_decompressed)
{
	static const char *const chosen[] = { ".eh_frame", ".absent", ".debug_info", NULL };

	if (!HAVE_ZLIB)
		skip();
	AUTO_BUFFER image = { 0 };
	AUTO_WORLD world;
	AUTO_ELF extract;

	world_init(&world);
	struct module *module = frame_at(&world, LIBRARY, 0, 0)->module;

	assert_ok(elf_extract(module_elf(module), chosen, &image));
	assert_true(elf_init(&extract, buffer_as_bytes(&image)));
	const struct elf_section *frames = elf_section_named(&extract, ".eh_frame");

	assert_true(extract.big_endian);
	assert_int_equal(frames->size, 0xbc);
	assert_memory_equal(frames->content.data, module_read(module, frames->address, 0xbc).data,
			    0xbc);
	assert_int_equal(elf_section_named(&extract, ".debug_info")->size, 0x1da);
	assert_null(elf_section_named(&extract, ".text"));
}

RUN_TESTS(cmocka_unit_test(a_place_has_one_frame_wherever_it_is_mapped),
	  cmocka_unit_test(an_unnamed_place_has_the_address_that_perf_reports),
	  cmocka_unit_test(nameless_addresses_can_share_a_frame),
	  cmocka_unit_test(inlined_calls_come_innermost_first_with_their_lines),
	  cmocka_unit_test(an_extract_has_only_the_chosen_sections_decompressed))
