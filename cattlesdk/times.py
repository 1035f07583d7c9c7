"""When a file was taken, as well as can be told."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

# Year first only: day and month can't be told apart in any other order.
_STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)"
    r"[-_T ]?(\d\d)[-_.:]?(\d\d)[-_.:]?(\d\d)(?:\d{3})?(?!\d)"
)


def time_of(
    file: Path, recorded: datetime | None, source: str = "exif"
) -> tuple[datetime | None, str | None]:
    """The time, and where it came from: what the file has `recorded`, its name, or its date."""
    if recorded:
        return recorded, source
    if stamp := _STAMP.search(file.stem):
        with suppress(ValueError):
            return datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*stamp.groups())), "file name"
    with suppress(OSError):
        return datetime.fromtimestamp(int(file.stat().st_mtime)).astimezone(), "file date"
    return None, None
