#include "options.h"

#include <ctype.h>
#include <locale.h>
#include <string.h>

#include "matrices.h"
#include "model_cache.h"
#include "packages.h"

PetscErrorCode create_advice_settings(AdviceSettings* settings) {
  PetscFunctionBeginUser;
  *settings = (AdviceSettings){};
  PetscCall(check_status(PETSC_COMM_SELF, solver_advisor_request_create(&settings->request)));
  PetscCall(check_status(PETSC_COMM_SELF, solver_advisor_request_set_packages(
                                              settings->request, solver_advisor_petsc_packages)));
  PetscFunctionReturn(0);
}

PetscErrorCode destroy_advice_settings(AdviceSettings* settings) {
  solver_advisor_request_destroy(settings->request);
  settings->request = nullptr;
  return release_model(&settings->model);
}

static PetscErrorCode read_text_options(OptionItems PetscOptionsObject,
                                        solver_advisor_request* request) {
  static const struct {
    const char* name;
    const char* help;
    const char* default_value;
    solver_advisor_status (*set)(solver_advisor_request*, const char*);
  } text_options[] = {
      {"-advisor_structure", "The structure of the matrix: symmetric, definite or indefinite",
       "unknown", solver_advisor_request_set_structure},
      {"-advisor_packages", "The packages that may be used", solver_advisor_petsc_packages,
       solver_advisor_request_set_packages},
      {"-advisor_method", "default, paper or paper-advanced", "default",
       solver_advisor_request_set_method}};
  PetscFunctionBeginUser;
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(text_options); ++index) {
    char text[256] = "";
    PetscBool is_set = PETSC_FALSE;
    PetscCall(PetscOptionsString(text_options[index].name, text_options[index].help, "KSPADVISOR",
                                 text_options[index].default_value, text, sizeof text, &is_set));
    if (is_set)
      PetscCall(check_status(PetscOptionsObject->comm, text_options[index].set(request, text)));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode read_hints(OptionItems PetscOptionsObject, solver_advisor_request* request) {
  char text[512] = "";
  PetscFunctionBeginUser;
  PetscCall(PetscOptionsString(
      "-advisor_hints", "Mesh properties for the paper's method, such as dimensions=3,order=2",
      "KSPADVISOR", "", text, sizeof text, nullptr));
  char* tokeniser_state = nullptr;
  for (char* hint = strtok_r(text, ",", &tokeniser_state); hint;
       hint = strtok_r(nullptr, ",", &tokeniser_state)) {
    char* value = strchr(hint, '=');
    PetscReal number = 0;
    PetscCheck(value, PetscOptionsObject->comm, PETSC_ERR_ARG_WRONG,
               "solver-advisor: each item of -advisor_hints must be NAME=VALUE, but one is '%s'",
               hint);
    *value++ = '\0';
    PetscCall(PetscOptionsStringToReal(value, &number));
    PetscCall(check_status(PetscOptionsObject->comm,
                           solver_advisor_request_set_hint(request, hint, number)));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode read_advice_settings(OptionItems PetscOptionsObject, AdviceSettings* settings) {
  MPI_Comm comm = PetscOptionsObject->comm;
  solver_advisor_request* request = settings->request;
  PetscInt count = 1;
  PetscReal max_bytes = 0;
  PetscBool is_iterative_only = PETSC_FALSE;
  char path[PETSC_MAX_PATH_LEN];
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscOptionsInt("-advisor_right_hand_sides", "The expected number of solves per set-up",
                            "KSPADVISOR", count, &count, &is_set));
  if (is_set)
    PetscCall(check_status(comm, solver_advisor_request_set_right_hand_sides(request, count)));
  PetscCall(
      PetscOptionsReal("-advisor_memory_limit",
                       "The maximum size of the solver's data in bytes, summed over the ranks",
                       "KSPADVISOR", PETSC_INFINITY, &max_bytes, &is_set));
  if (is_set)
    PetscCall(check_status(comm, solver_advisor_request_set_memory_limit(request, max_bytes)));
  settings->restricts_candidates |= is_set;
  PetscCall(PetscOptionsBool("-advisor_iterative_only", "Exclude direct solvers", "KSPADVISOR",
                             is_iterative_only, &is_iterative_only, &is_set));
  if (is_set)
    PetscCall(
        check_status(comm, solver_advisor_request_set_iterative_only(request, is_iterative_only)));
  PetscCall(PetscOptionsHasName(PetscOptionsObject->options, PetscOptionsObject->prefix,
                                "-advisor_packages", &is_set));
  settings->restricts_candidates |= is_set || is_iterative_only;
  PetscCall(PetscOptionsString("-advisor_model", "A model from `solver-advisor train`",
                               "KSPADVISOR", "the shipped model", path, sizeof path, &is_set));
  if (is_set) {
    const solver_advisor_model* model = nullptr;
    PetscCall(acquire_model(comm, path, &model));
    PetscCall(release_model(&settings->model));
    settings->model = model;
  }
  PetscCall(read_text_options(PetscOptionsObject, request));
  PetscCall(read_hints(PetscOptionsObject, request));
  PetscFunctionReturn(0);
}

const char* get_options_prefix(KSP ksp) {
  const char* prefix = nullptr;
  return PetscObjectGetOptionsPrefix((PetscObject)ksp, &prefix) || !prefix ? "" : prefix;
}

void get_stable_prefix(PetscObject object, char* prefix) {
  constexpr size_t kMinIdLength = 6;
  const char* source = nullptr;
  if (PetscObjectGetOptionsPrefix(object, &source) || !source) source = "";
  size_t length = 0;
  while (*source && length + 1 < PETSC_MAX_OPTION_NAME) {
    const size_t digit_count = strspn(source, "0123456789");
    if (digit_count >= kMinIdLength) {
      source += digit_count;
    } else {
      prefix[length++] = *source++;
    }
  }
  prefix[length] = '\0';
}

PetscErrorCode matches_user_options(const solver_advisor_ranking* ranking, int64_t position,
                                    bool has_factor_package, const char* prefix,
                                    const char* const* names, PetscBool* matches) {
  PetscFunctionBeginUser;
  for (*matches = PETSC_TRUE; *names && *matches; ++names) {
    const char* user_value = nullptr;
    const char* recommended_value = nullptr;
    const char* options = nullptr;
    PetscOptions parsed = nullptr;
    PetscCall(PetscOptionsFindPair(nullptr, prefix, *names, &user_value, nullptr));
    if (!user_value) continue;
    PetscCall(
        check_status(PETSC_COMM_SELF, solver_advisor_ranking_options(ranking, position, &options)));
    PetscCall(PetscOptionsCreate(&parsed));
    PetscCall(PetscOptionsInsertString(parsed, options));
    PetscCall(PetscOptionsFindPair(parsed, prefix, *names, &recommended_value, nullptr));
    /* A factorisation without a package uses PETSc's implementation. */
    if (!has_factor_package && strcmp(*names, "-pc_factor_mat_solver_type") == 0)
      recommended_value = MATSOLVERPETSC;
    PetscCall(PetscStrcasecmp(user_value, recommended_value, matches));
    PetscCall(PetscOptionsDestroy(&parsed));
  }
  PetscFunctionReturn(0);
}

static bool is_option_name(const char* word) {
  return word && word[0] == '-' && isalpha((unsigned char)word[1]);
}

PetscErrorCode append_options(const char* addition, const char* prefix, char** options) {
  /* PETSc reads KLU's options before the factor has its prefix. */
  static const char unprefixed_stem[] = "-mat_klu_";
  int count = 0;
  char** words = nullptr;
  PetscFunctionBeginUser;
  if (!addition || !*addition) PetscFunctionReturn(0);
  PetscCall(PetscStrToArray(addition, ' ', &count, &words));
  size_t length = strlen(*options);
  const size_t capacity = length + strlen(addition) + count * strlen(prefix) + 2;
  PetscCall(PetscRealloc(capacity, options));
  for (int index = 0; index < count; ++index) {
    const char* word = words[index];
    const bool needs_prefix =
        is_option_name(word) && strncmp(word, unprefixed_stem, strlen(unprefixed_stem)) != 0;
    length += needs_prefix
                  ? snprintf(*options + length, capacity - length, " -%s%s", prefix, word + 1)
                  : snprintf(*options + length, capacity - length, " %s", word);
  }
  PetscCall(PetscStrToArrayDestroy(count, words));
  PetscFunctionReturn(0);
}

PetscErrorCode run_with_options(const char* options, PetscErrorCode (*function)(void*),
                                void* context) {
  int count = 0;
  char** words = nullptr;
  PetscBool* is_inserted = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscStrToArray(options, ' ', &count, &words));
  PetscCall(PetscCalloc1(count, &is_inserted));
  /* All queries precede the insertions, because each insertion invalidates the hash table. */
  for (int index = 0; index < count; ++index) {
    PetscBool is_set_by_user = PETSC_TRUE;
    if (is_option_name(words[index]))
      PetscCall(PetscOptionsHasName(nullptr, nullptr, words[index], &is_set_by_user));
    is_inserted[index] = is_set_by_user ? PETSC_FALSE : PETSC_TRUE;
  }
  for (int index = 0; index < count; ++index) {
    if (is_inserted[index])
      PetscCall(PetscOptionsSetValue(
          nullptr, words[index], is_option_name(words[index + 1]) ? nullptr : words[index + 1]));
  }
  /* PETSc parses numbers in the current locale, and `options` uses decimal points. */
  locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  locale_t application_locale = uselocale(c_locale);
  const PetscErrorCode error = function(context);
  uselocale(application_locale);
  freelocale(c_locale);
  for (int index = 0; index < count; ++index) {
    if (is_inserted[index]) PetscCall(PetscOptionsClearValue(nullptr, words[index]));
  }
  PetscCall(PetscFree(is_inserted));
  PetscCall(PetscStrToArrayDestroy(count, words));
  PetscFunctionReturn(error);
}
