"""What Prometheus can scrape. No label holds anything that a client sent."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "glyphline_requests", "Requests to the API.", ["protocol", "status"], registry=registry
        )
        self.seconds = Histogram(
            "glyphline_request_seconds",
            "From a request's first byte to its answer's last.",
            ["protocol"],
            buckets=(0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120, 600),
            registry=registry,
        )
        self.pages = Counter("glyphline_pages", "Pages read.", registry=registry)
        self.queued = Gauge("glyphline_queued_requests", "Requests in the queue.", registry=registry)
        self.replaced_workers = Counter(
            "glyphline_replaced_workers", "Workers that crashed or were stopped.", registry=registry
        )
