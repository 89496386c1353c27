"""`glyphline serve` on loopback: its speed beside the library's, then a long run with many clients.

Needs the `dev` extra. The exit code is 1 if a target is missed.
"""

import argparse
import http.client
import itertools
import json
import multiprocessing
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import grpc
import psutil

from glyphline import Reader
from glyphline.serve import messages
from glyphline.workers.threads import allowed_cores

LEAST_SHARE, MOST_HEALTH_SECONDS, MOST_GROWTH = 0.85, 0.1, 1.1
BOUNDARY = "a-boundary-that-no-file-holds"


class Server(NamedTuple):
    process: psutil.Process
    port: int
    grpc_address: str

    def total(self, measure: Callable[[psutil.Process], float]) -> float:
        """Over the server and its workers."""
        values = []
        for process in (self.process, *self.process.children()):
            with suppress(psutil.NoSuchProcess):
                values.append(measure(process))
        return sum(values)


class Answer(NamedTuple):
    status: str
    pages: list[tuple[str, str]]  # The source and the text of each.


Client = Callable[[str, bytes], Answer]


def rest_client(server: Server) -> Client:
    connection = http.client.HTTPConnection("127.0.0.1", server.port)

    def read(name: str, content: bytes) -> Answer:
        start = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = start.encode() + content + f"\r\n--{BOUNDARY}--\r\n".encode()
        connection.request(
            "POST", "/v1/read", body, {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        )
        response = connection.getresponse()
        pages = json.load(response).get("pages", [])
        return Answer(str(response.status), [(page["source"], page["text"]) for page in pages])

    return read


def grpc_client(server: Server) -> Client:
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]  # Its own connection.
    channel = grpc.insecure_channel(server.grpc_address, options)

    def read(name: str, content: bytes) -> Answer:
        call = channel.unary_stream(f"/{messages.SERVICE}/ReadPages", None, messages.Page.FromString)
        try:
            pages = call(messages.ReadRequest(file=content, name=name).SerializeToString())
            return Answer("OK", [(page.source, page.text) for page in pages])
        except grpc.RpcError as error:
            return Answer(error.code().name, [])

    return read


@contextmanager
def serving() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "glyphline", "serve", "--port=0", f"--data={data}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                greeting = "".join(itertools.islice(process.stderr, 3))
                if not (found := re.search(r":(\d+)\n.*gRPC on (\S+)", greeting)):
                    sys.exit(greeting)
                threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
                yield Server(psutil.Process(process.pid), int(found[1]), found[2])
            finally:
                process.terminate()


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def compare_speed(server: Server, reader: Reader, files: list[bytes], rounds: int) -> bool:
    """The three take turns, so that a machine's drift touches them alike."""

    def served(new_client: Callable[[Server], Client]) -> int:
        local = threading.local()

        def read(content: bytes) -> int:
            local.client = getattr(local, "client", None) or new_client(server)
            answer = local.client("page", content)
            return len(answer.pages) or sys.exit(f"the server answered {answer.status}")

        with ThreadPoolExecutor(2 * allowed_cores()) as clients:
            return sum(clients.map(read, files))

    ways = {
        "Library": lambda: sum(1 for _ in reader.read_pages(files)),
        "REST": lambda: served(rest_client),
        "gRPC": lambda: served(grpc_client),
    }
    rates, costs = {name: [] for name in ways}, {name: [] for name in ways}
    served(rest_client)  # To warm the workers up, as the library is already.
    for _, (name, way) in itertools.product(range(rounds), ways.items()):
        started, spent = time.perf_counter(), time.process_time() + server.total(cpu_seconds)
        pages = way()
        rates[name].append(pages / (time.perf_counter() - started))
        costs[name].append((time.process_time() + server.total(cpu_seconds) - spent) / pages)
    shares = {name: statistics.median(rates[name]) / statistics.median(rates["Library"]) for name in ways}
    print(
        "| Way | Pages a second | Of the library's | CPU a page, clients included, ms |\n" + "|---" * 4 + "|"
    )
    for name in ways:
        rate, cost = statistics.median(rates[name]), statistics.median(costs[name])
        print(f"| {name} | {rate:.2f} | {shares[name]:.0%} | {1000 * cost:.0f} |", flush=True)
    return min(shares.values()) >= LEAST_SHARE


def bad_file(content: bytes, chance: random.Random) -> bytes:
    return chance.choice(
        [
            content[: chance.randrange(20, len(content) // 2)],
            chance.randbytes(100_000),
            b"%PDF-1.7\n" + chance.randbytes(5000) + b"\nstartxref\n9\n%%EOF",
            b"II*\0" + chance.randbytes(5000),
            b"P5 60000 60000 255 ",  # A header that claims 3.6 billion pixels.
            b"",
        ]
    )


def health_seconds(port: int, seconds: float) -> list[float]:
    """In a process of its own, where the clients' threads cannot hold it up."""
    times, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        started, connection = time.perf_counter(), http.client.HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/healthz")
        status = connection.getresponse().status
        times.append(time.perf_counter() - started if status == 200 else float("inf"))
        connection.close()
        time.sleep(0.1)
    return times


def endure(server: Server, texts: dict[bytes, list[str]], clients: int, seconds: float) -> bool:
    """Half of the clients speak each protocol, and a tenth send only bad files."""
    files, done = list(texts), threading.Event()

    def client(number: int) -> Counter[str]:
        chance, outcomes = random.Random(number), Counter[str]()
        read = (rest_client, grpc_client)[number % 2](server)
        is_bad = number < round(clients / 10)
        refusals = {"400", "413", "415", "422", "INVALID_ARGUMENT", "OUT_OF_RANGE"}
        while not done.is_set():
            name, content = f"client{number}-{outcomes.total()}", chance.choice(files)
            answer = read(name, bad_file(content, chance) if is_bad else content)
            if answer.status in ("503", "RESOURCE_EXHAUSTED"):
                outcomes["Told to retry"] += 1
                time.sleep(2)
            elif is_bad and answer.status in refusals:
                outcomes["Bad files refused"] += 1
            elif not is_bad and answer.pages == [(name, text) for text in texts[content]]:
                outcomes["Right answers"] += 1
            else:
                outcomes[f"Wrong answers ({answer.status})"] += 1
        return outcomes

    workers, memory = set(server.process.children()), []
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as prober,
        ThreadPoolExecutor(clients) as pool,
    ):
        prober.submit(health_seconds, server.port, 0).result()  # It starts before the load does.
        probing = prober.submit(health_seconds, server.port, seconds)
        running = pool.map(client, range(clients))
        while not probing.done():
            memory.append(server.total(lambda process: process.memory_info().rss) / 1e6)
            time.sleep(0.5)
        done.set()
        outcomes, health = sum(running, Counter[str]()), probing.result()
    lost = len(workers - set(server.process.children()))
    fifths = [statistics.median(memory[n * len(memory) // 5 : (n + 1) * len(memory) // 5]) for n in range(5)]
    rows = {
        **outcomes,
        "Workers lost": lost,
        "`/healthz`, median, worst, ms": f"{1000 * statistics.median(health):.1f}, {1000 * max(health):.1f}",
        "Memory of all processes in each fifth of the run, MB": ", ".join(f"{size:.0f}" for size in fifths),
    }
    print(f"\n| {clients} clients for {seconds:g} seconds | |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))
    is_right = not lost and not any(name.startswith("Wrong") for name in outcomes)
    return is_right and max(health) < MOST_HEALTH_SECONDS and fifths[-1] <= MOST_GROWTH * fifths[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="images or PDFs")
    parser.add_argument("--rounds", type=int, default=3, help="of the speed comparison; 0 skips it")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=300, help="of the long run; 0 skips it")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)  # As the commands do.
    reader, files = Reader(), [file.read_bytes() for file in arguments.files]
    texts = {content: [page.text for page in reader.read(content).pages] for content in files}
    with serving() as server:
        is_fast = not arguments.rounds or compare_speed(server, reader, files, arguments.rounds)
        endures = not arguments.seconds or endure(server, texts, arguments.clients, arguments.seconds)
    sys.exit(None if is_fast and endures else "A target was missed.")


if __name__ == "__main__":
    main()
