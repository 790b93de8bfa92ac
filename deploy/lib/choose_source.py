"""Sets the source and device under [capture], and leaves the rest of the settings file as the operator has it."""

import json
import re
import sys

from paraph.device.home import home_folder
from paraph.device.settings import FILE_NAME, load_settings


def with_value(text: str, key: str, value: str) -> str:
    line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
    section = re.search(r"^[ \t]*\[\s*capture\s*\].*\n((?:(?![ \t]*\[).*\n)*)", text, re.MULTILINE)
    if not section:
        return f"{text}[capture]\n{line}\n"
    lines = section[1]
    old = re.search(rf"^[ \t]*{key}\s*=.*", lines, re.MULTILINE) or re.search(rf"^# {key} =.*", lines, re.MULTILINE)
    lines = lines[: old.start()] + line + lines[old.end() :] if old else f"{line}\n{lines}"
    return text[: section.start(1)] + lines + text[section.end(1) :]


def main(source: str, device: str) -> None:
    home = home_folder()
    before = load_settings(home).capture
    path = home / FILE_NAME
    text = path.read_text("utf-8-sig").rstrip("\n") + "\n"
    text = with_value(text, "source", source)
    if device or source != before.source:
        text = with_value(text, "device", device or ("/dev/paraph-camera" if source == "usb" else ""))
    new = path.with_suffix(".new")
    new.write_text(text, "utf-8")
    new.replace(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
