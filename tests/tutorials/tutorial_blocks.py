"""Parse the /*TEST ... TEST*/ sections of PETSc's C tutorials."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TUTORIAL_PATTERNS = (
    "ksp/ksp/tutorials/**/*.c",
    "snes/tutorials/**/*.c",
    "ts/tutorials/**/*.c",
    "tao/*/tutorials/**/*.c",
)
TEST_SECTION = re.compile(r"/\*TEST\n(.*?)TEST\*/", re.DOTALL)
KEY_LINE = re.compile(r"(\s*)(\w+):(.*)")
LOOP = re.compile(r"\{\{(.*?)\}[a-z ]*\}")
SOCKET_CALL = re.compile(r"VIEWER_SOCKET|ViewerSocketOpen|SAWs")
EXTERNAL_VIEWER = re.compile(r"draw|socket|saws|glvis|matlab|display|x_virtual")


@dataclass
class Node:
    """One `key: value` line and the lines indented under it."""

    key: str
    value: str
    indentation: int
    children: list["Node"] = field(default_factory=list)

    def get_values(self, key: str) -> list[str]:
        return [child.value for child in self.children if child.key == key]

    def get_tokens(self, key: str) -> list[str]:
        return " ".join(self.get_values(key)).replace(",", " ").split()


@dataclass(frozen=True)
class Installation:
    """The prefix and the petscconf.h macros of an installed PETSc."""

    prefix: Path
    macros: frozenset[str]

    def meets_requirement(self, requirement: str) -> bool:
        if requirement.startswith("!"):
            return not self.meets_requirement(requirement[1:])
        if match := re.fullmatch(r"defined\((\w+)\)", requirement):
            return match[1] in self.macros
        if requirement == "x":
            # The comparison runs without a display.
            return False
        prefixes = ("PETSC_HAVE_", "PETSC_USE_", "PETSC_USE_REAL_")
        return any(prefix + requirement.upper() in self.macros for prefix in prefixes)

    def expand_variables(self, text: str) -> str:
        variables = {
            "PETSC_DIR": str(self.prefix),
            "wPETSC_DIR": str(self.prefix),
            "PETSC_INDEX_SIZE": "64" if "PETSC_USE_64BIT_INDICES" in self.macros else "32",
            "PETSC_SCALAR_SIZE": "64",
        }
        return re.sub(r"\$\{(\w+)\}", lambda match: variables.get(match[1], match[0]), text)


@dataclass(frozen=True)
class Tutorial:
    """A program; `name` is its path under the source directory, without the extension."""

    name: str
    sources: tuple[Path, ...]


@dataclass(frozen=True)
class Block:
    """A test block, including what it inherits from its test set."""

    tutorial: Tutorial
    suffix: str
    rank_count: int
    arguments: tuple[str, ...]
    data_files: tuple[str, ...]
    is_supported: bool

    @property
    def name(self) -> str:
        return f"{self.tutorial.name}_{self.suffix}"


def parse_section(text: str) -> Node:
    """Build the tree that the indentation of `text` describes."""
    root = Node("", "", -1)
    ancestors = [root]
    for line in text.replace("\\\n", " ").splitlines():
        match = KEY_LINE.match(line.partition("#")[0])
        if not match:
            continue
        node = Node(match[2], match[3].strip(), len(match[1]))
        while ancestors[-1].indentation >= node.indentation:
            ancestors.pop()
        ancestors[-1].children.append(node)
        if node.key in ("build", "test", "testset"):
            ancestors.append(node)
    return root


def flatten_tests(node: Node, inherited: list[Node]) -> Iterator[Node]:
    """Yield each innermost test under `node`, with its ancestors' settings before its own."""
    tests = [child for child in node.children if child.key in ("test", "testset")]
    settings = inherited + [child for child in node.children if not child.children]
    if not tests and node.key:
        yield Node(node.key, "", node.indentation, settings)
    for test in tests:
        yield from flatten_tests(test, settings)


def take_first_loop_values(text: str) -> str:
    return LOOP.sub(lambda match: shlex.quote(shlex.split(match[1])[0]), text)


def is_runnable(test: Node, arguments: list[str], directory: Path, petsc: Installation) -> bool:
    """Whether `petsc` and `directory` have everything that `test` needs."""
    inputs = [directory / name for name in test.get_tokens("localrunfiles")]
    inputs += [Path(token) for token in arguments if token.startswith(str(petsc.prefix))]
    return (
        not test.get_values("TODO")
        and all(map(petsc.meets_requirement, test.get_tokens("requires")))
        and all(path.exists() for path in inputs)
        and not any("${" in token or EXTERNAL_VIEWER.search(token) for token in arguments)
    )


def read_blocks(source: Path, source_directory: Path, petsc: Installation) -> Iterator[Block]:
    text = source.read_text(errors="replace")
    section = TEST_SECTION.search(text)
    if not section:
        return
    root = parse_section(section[1])
    build_settings = [
        setting for child in root.children if child.key == "build" for setting in child.children
    ]
    dependencies = Node("build", "", 0, build_settings).get_tokens("depends")
    tutorial = Tutorial(
        str(source.relative_to(source_directory).with_suffix("")),
        (source, *(source.parent / name for name in dependencies if name.endswith(".c"))),
    )
    for test in flatten_tests(root, build_settings):
        command_line = take_first_loop_values(" ".join(test.get_values("args")))
        arguments = [petsc.expand_variables(token) for token in shlex.split(command_line)]
        yield Block(
            tutorial=tutorial,
            suffix="_".join(test.get_tokens("suffix")) or "1",
            rank_count=int(take_first_loop_values(["1", *test.get_values("nsize")][-1])),
            arguments=tuple(arguments),
            data_files=tuple(test.get_tokens("localrunfiles")),
            is_supported=not SOCKET_CALL.search(text)
            and is_runnable(test, arguments, source.parent, petsc),
        )


def find_blocks(source_directory: Path, petsc: Installation) -> list[Block]:
    return [
        block
        for pattern in TUTORIAL_PATTERNS
        for source in sorted(source_directory.glob(pattern))
        for block in read_blocks(source, source_directory, petsc)
    ]
