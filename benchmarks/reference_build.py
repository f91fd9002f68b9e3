"""What someone would write to build `inputs.matrix_project` with the reference compiler."""

import sys
from pathlib import Path

import markdown_script


def build(project: Path) -> dict[str, bytes]:
    files = {}
    for operation in (project / "operations").iterdir():
        source = '@import "./_provider.mds" as provider\n' + operation.read_text(encoding="utf-8")
        for provider in (project / "providers").glob("p*"):
            variables = {"provider": {"id": provider.name}}
            result = markdown_script.compile(source, vars=variables, base_path=provider)
            files[f"{provider.name}/{operation.stem}.md"] = result.output.encode()
    return files


if __name__ == "__main__":
    for name, data in build(Path(sys.argv[1])).items():
        path = Path(sys.argv[2], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
