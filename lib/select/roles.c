#include "select/roles.h"

#include "ev/args.h"

/* The most common first. Those with a capital are from before PyTorch 1.13. */
static const struct {
	struct text category;
	enum slice_role role;
} roles[] = {
    {TEXT_INIT("cpu_op"), ROLE_OPERATOR},
    {TEXT_INIT("cuda_runtime"), ROLE_RUNTIME_CALL},
    {TEXT_INIT("kernel"), ROLE_KERNEL},
    {TEXT_INIT("python_function"), ROLE_PYTHON_CALL},
    {TEXT_INIT("cuda_driver"), ROLE_RUNTIME_CALL},
    {TEXT_INIT("xpu_runtime"), ROLE_RUNTIME_CALL},
    {TEXT_INIT("gpu_memcpy"), ROLE_TRANSFER},
    {TEXT_INIT("gpu_memset"), ROLE_TRANSFER},
    {TEXT_INIT("user_annotation"), ROLE_ANNOTATION},
    {TEXT_INIT("gpu_user_annotation"), ROLE_DEVICE_MARKER},
    {TEXT_INIT("cuda_sync"), ROLE_DEVICE_MARKER},
    {TEXT_INIT("cuda_event"), ROLE_DEVICE_MARKER},
    {TEXT_INIT("cuda_profiler_range"), ROLE_DEVICE_MARKER},
    {TEXT_INIT("cuda_library"), ROLE_RUNTIME_CALL},
    {TEXT_INIT("os_runtime"), ROLE_SYSTEM_CALL},
    {TEXT_INIT(EV_WAIT_CATEGORY), ROLE_SYSTEM_CALL},
    {TEXT_INIT("overhead"), ROLE_PROFILER},
    {TEXT_INIT("Trace"), ROLE_PROFILER},
    {TEXT_INIT("Operator"), ROLE_OPERATOR},
    {TEXT_INIT("Runtime"), ROLE_RUNTIME_CALL},
    {TEXT_INIT("Kernel"), ROLE_KERNEL},
    {TEXT_INIT("Memcpy"), ROLE_TRANSFER},
    {TEXT_INIT("Memset"), ROLE_TRANSFER},
};

enum slice_role
category_role(struct text category)
{
	for (size_t i = 0; category.len && i < COUNT_OF(roles); i++) {
		if (text_equal(category, roles[i].category))
			return roles[i].role;
	}
	return ROLE_UNKNOWN;
}

/* The number that a text such as "train 12" ends in. */
static uint64_t
last_number(struct text text)
{
	size_t start = str_without_digits(text_str(text)).len;
	uint64_t number;

	return parse_uint(str_after(text_str(text), start), &number) ? number : NO_NUMBER;
}

static void
read_arguments(struct text fields, struct slice_facts *facts)
{
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		if (text_equal(field.key, TEXT("correlation")) ||
		    text_equal(field.key, TEXT("correlation_id"))) {
			if (!parse_uint(text_str(ev_unquoted(field.value)), &facts->correlation))
				facts->correlation = 0;
			if (facts->role != ROLE_UNKNOWN)
				return;
		} else if (facts->role != ROLE_UNKNOWN) {
			continue;
		} else if (text_equal(field.key, TEXT("hlo_category"))) {
			facts->hlo_category = ev_unquoted(field.value);
		} else if (text_equal(field.key, TEXT("hlo_op"))) {
			facts->hlo_op = ev_unquoted(field.value);
		} else if (text_equal(field.key, TEXT("step_num")) ||
		    (text_equal(field.key, TEXT("step_name")) && facts->step != STEP)) {
			facts->step = STEP;
			facts->step_number = last_number(field.value);
		}
	}
}

void
slice_facts_in(const struct ev *slice, struct text category, struct slice_facts *facts)
{
	struct str name = text_str(slice->name);
	enum slice_role role = category_role(category);

	*facts = (struct slice_facts){role, NO_STEP, NO_NUMBER, 0, {NULL, 0}, {NULL, 0}};
	if (role <= ROLE_RUNTIME_CALL)
		read_arguments(slice->fields, facts);
	if (facts->step == STEP || role == ROLE_DEVICE_MARKER)
		return;
	if (str_starts(name, STR(PYTORCH_STEP)))
		facts->step = STEP;
	else if (name.len && str_digits(name).len == name.len)
		facts->step = STEP_IF_ON_STEPS_TRACK;
	if (facts->step != NO_STEP)
		facts->step_number = last_number(slice->name);
}

/* By name, as in cudaLaunchKernel, for a trace whose calls have no category and no id. */
static bool
is_runtime_call(struct text name)
{
	static const char *const starts[] = {"cu", "cuda", "hip"};

	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		size_t len = strlen(starts[i]);

		if (name.len > len && str_starts(text_str(name), str_from(starts[i])) &&
		    name.ptr[len] >= 'A' && name.ptr[len] <= 'Z')
			return true;
	}
	return false;
}

bool
is_operator(const struct ev *slice, const struct slice_facts *facts)
{
	if (facts->step == STEP)
		return false;
	return facts->role == ROLE_OPERATOR || facts->role == ROLE_ANNOTATION ||
	    (facts->role == ROLE_UNKNOWN && !facts->correlation && !is_runtime_call(slice->name));
}
