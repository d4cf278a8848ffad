"""Writes the larger example files beside itself. All of their data is made up.

It needs duckdb, which `scripts/setup bench` puts in build/venv-bench.
"""

import gzip
import json
import math
import random
from datetime import datetime, timedelta
from pathlib import Path

import duckdb

FOLDER = Path(__file__).parent
START = datetime(2026, 3, 1, 9)


def json_lines(rows: list[dict[str, object]]) -> str:
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def requests(draw: random.Random) -> None:
    """Ten minutes of a web server's log. /checkout fails for a while near the end."""
    rows: list[dict[str, object]] = []
    for second in range(600):
        route = draw.choice(["/healthz", "/search", "/search", "/checkout", "/checkout"])
        fails = route == "/checkout" and second > 520 and draw.random() < 0.3
        time = START + timedelta(seconds=second - draw.random())
        rows.append(
            {
                "ts": time.isoformat(timespec="milliseconds") + "Z",
                "http": {"route": route, "status": 503 if fails else 200},
                "latency_ms": round(draw.lognormvariate(6.5 if fails else 3.5, 0.4)),
            }
        )
    (FOLDER / "requests.jsonl").write_text(json_lines(rows))


def complaints(draw: random.Random) -> None:
    """As a spreadsheet saves it, newest first. One week is missing, and the clocks change."""
    boroughs = ["Brooklyn"] * 5 + ["Queens"] * 4 + ["Bronx"] * 3 + ["Manhattan"] * 2
    days = [*range(2, 9), *range(16, 23)]
    times = [
        datetime(2026, 3, draw.choice(days), draw.randint(6, 23), draw.randint(0, 59))
        for _ in range(60)
    ]
    lines = ["Animal complaints,,", ",,", "Created Date,Complaint Type,Borough"]
    for time in sorted(times, reverse=True):
        kind = draw.choice(['"Noise, barking"', "Stray animal"])
        created = f"{time.month}/{time.day}/{time.year} {time.hour % 12 or 12}:{time:%M %p}"
        lines.append(f"{created},{kind},{draw.choice(boroughs)}")
    (FOLDER / "complaints.csv").write_bytes(("\ufeff" + "\r\n".join(lines) + "\r\n").encode())


def weather(draw: random.Random) -> None:
    """Hourly readings of two stations over two days, with holes."""
    db = duckdb.connect()
    db.execute("create table t (time timestamptz, station text, fahrenheit double, gust double)")
    for hour in range(48):
        for station, usual in [("harbour", 45), ("hill", 38)]:
            warmth = round(usual - 9 * math.cos(hour / 24 * math.tau) + draw.gauss(0, 1), 1)
            time = f"{datetime(2026, 3, 1) + timedelta(hours=hour)}Z"
            gust = draw.randint(15, 40) if station == "hill" and draw.random() < 0.3 else None
            row = [time, station, warmth if draw.random() > 0.1 else None, gust]
            db.execute("insert into t values (?, ?, ?, ?)", row)
    db.execute("copy t to ?", [str(FOLDER / "weather.parquet")])


def clicks(draw: random.Random) -> None:
    """Forty visits over two days."""
    pages = ["/", "/pricing", "/docs", "/docs/install", "/blog"]
    rows: list[dict[str, object]] = []
    for _ in range(40):
        user = f"u{draw.randint(1, 15)}"
        time = START + timedelta(seconds=draw.randint(0, 36 * 3600))
        for _ in range(draw.randint(1, 6)):
            rows.append({"ts": f"{time.isoformat()}Z", "user": user, "page": draw.choice(pages)})
            time += timedelta(seconds=draw.randint(5, 300))
    rows.sort(key=lambda row: str(row["ts"]))
    (FOLDER / "clicks.jsonl.gz").write_bytes(gzip.compress(json_lines(rows).encode(), mtime=0))


def write_csv(name: str, header: str, rows: list[tuple[datetime, object, object]]) -> None:
    lines = [f"{time.isoformat()}Z,{first},{second}" for time, first, second in rows]
    (FOLDER / name).write_text("\n".join([header, *lines]) + "\n")


def counters(draw: random.Random) -> None:
    """A service's requests and errors in each half minute. It has a short blip, then an outage."""
    rows: list[tuple[datetime, object, object]] = []
    for step in range(300):
        served = draw.randint(900, 1100)
        share = 0.1 if step in range(130, 134) or step in range(200, 250) else 0.0005
        errors = sum(draw.random() < share for _ in range(served))
        rows.append((START + timedelta(seconds=30 * step), served, errors))
    write_csv("counters.csv", "ts,requests,errors", rows)


def market(draw: random.Random) -> None:
    """Five minutes of quotes and trades. Two trades are far from their quote."""
    mids = {"ACME": 101.0, "BOLT": 47.0}
    quotes: list[tuple[datetime, object, object]] = []
    trades: list[tuple[datetime, object, object]] = []
    for second in range(300):
        time, symbol = START + timedelta(seconds=second), draw.choice(list(mids))
        if second % 3 == 0:
            mids[symbol] = round(mids[symbol] + draw.gauss(0, 0.05), 2)
            quotes.append((time, symbol, mids[symbol]))
        else:
            slip = {140: 0.4, 251: -0.3}.get(second, draw.uniform(-0.03, 0.03))
            trades.append((time, symbol, round(mids[symbol] + slip, 2)))
    write_csv("quotes.csv", "ts,symbol,mid", quotes)
    write_csv("trades.csv", "ts,symbol,price", trades)


def users(draw: random.Random) -> None:
    """The plan of each user in the clicks."""
    lines = [f"u{number},{draw.choice(['free', 'paid'])}\n" for number in range(1, 16)]
    (FOLDER / "users.csv").write_text("user,plan\n" + "".join(lines))


if __name__ == "__main__":
    for make in (requests, complaints, weather, clicks, counters, market, users):
        make(random.Random(1))
