"""What every Python client writes and expects to read. clients_test.go tells the story."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

SCHEMA = Path("testdata/schema.sql").read_text()


def day(n):
    return datetime(2020, 1, n, tzinfo=timezone.utc)


BATCH = [("ada", day(n), float(n)) for n in (1, 2, 3)]
COPIED = [("ada", day(4), 4.0), ("bob", day(1), 10.0)]
LIVE, ON_DAY_2 = (4, 10.0, None), (2, 3.0, 2.0)

WALL = datetime(2020, 1, 2, 3, 4, 5, 678000)
SAMPLE = dict(
    flag=True, small=-32768, whole=2147483647, big=9007199254740993, single=1.5, precise=0.1,
    exact=Decimal("12345678901234567890.12345"), words="it's \\ é", short="five",
    id=UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"), raw=b"\x00\xff", day=date(2020, 2, 29),
    wall=WALL, instant=WALL.replace(tzinfo=timezone.utc), span=timedelta(days=1, hours=2, minutes=3, seconds=4),
    doc={"a": 1}, tree={"b": [True, None]}, numbers=[1, None, 3], tags=["a b", "c"],
)


def expect(got, want):
    assert got == want, f"got {got!r}, want {want!r}"


class raises:
    """Requires an error of one class, and keeps it."""

    def __init__(self, kind):
        self.kind = kind

    def __enter__(self):
        return self

    def __exit__(self, kind, error, _):
        assert kind, f"no {self.kind.__name__}"
        self.error = error
        return issubclass(kind, self.kind)
