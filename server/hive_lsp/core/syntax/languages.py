"""The languages that ast-grep-py ships, and which files are written in them."""

EXTENSIONS = {
    "python": "py py3 pyi pyw bzl bazel",
    "typescript": "ts cts mts",
    "tsx": "tsx",
    "javascript": "js cjs mjs jsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "c": "c h",
    "cpp": "cc hpp cpp c++ hh cxx hxx cu ino",
    "csharp": "cs",
    "ruby": "rb rbw gemspec rake",
    "php": "php",
    "kotlin": "kt ktm kts",
    "swift": "swift",
    "scala": "scala sc sbt",
    "dart": "dart",
    "elixir": "ex exs",
    "haskell": "hs",
    "lua": "lua",
    "solidity": "sol",
    "nix": "nix",
    "hcl": "hcl nomad tf tfvars",
    "css": "css scss",
    "json": "json",
    "bash": "sh bash bats ksh zsh",
    "html": "html htm xhtml",
    "yaml": "yaml yml",
    "markdown": "md markdown",
}
_BY_EXTENSION = {extension: language for language, names in EXTENSIONS.items() for extension in names.split()}
_ALIASES = {"golang": "go", "c#": "csharp", "shell": "bash", "terraform": "hcl"}


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def language_of(path: str) -> str | None:
    return _BY_EXTENSION.get(extension_of(path))


def language_named(name: str) -> str | None:
    """The language that a sensor's `language` means, by its name or an extension."""
    name = name.lower()
    return name if name in EXTENSIONS else _ALIASES.get(name) or _BY_EXTENSION.get(name)
