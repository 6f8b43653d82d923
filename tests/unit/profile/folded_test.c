// Names in folded stacks.
#include "testing.h"
#include "views/profile/writers.h"

TEST(tidies_the_names_of_each_language)
{
	static const char *const cases[][2] = {
		{ "std::vector<int>::push_back(int const&)", "std::vector<int>::push_back" },
		{ "a::(anonymous namespace)::f(int)", "a::(anonymous namespace)::f" },
		{ "net/http.(*Client).Do", "net/http.(*Client).Do" },
		{ "Lorg/a/B;::run(I)V", "org/a/B:::run" },
		{ "LazyCompile:*f /a/b.js:1", "LazyCompile:*f /a/b.js:1" },
		{ "RegExp:[\"';]", "RegExp:[:]" },
		{ "(garbage collector)", "(garbage collector)" },
		{ "", "" },
	};
	AUTO_BUFFER name = { 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		buffer_string(&name, cases[i][0]);
		tidy_function_name(&name);
		assert_buffer_is(&name, cases[i][1]);
	}
}

RUN_TESTS(cmocka_unit_test(tidies_the_names_of_each_language))
